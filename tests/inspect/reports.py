"""Reports, opened by the programs that they are for: headless Chromium, and Graphviz."""
import json
import os
import subprocess
import unittest
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import AWKWARD_NAMES, WORKLOADS, CommandTest, chain

SHOWN_NAMES = [*AWKWARD_NAMES[:4], "\\u001b[2J\\u0007\\u009b\\u000d\\u000a\\u202egnp", AWKWARD_NAMES[5]]
ONE_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"

# A point well inside a pass, step or resource in one band of the chart, from the chart's centre.
FIND_POINT = """
const [band, name] = arguments;
const isOn = (x, y) => hit(x, y)?.item.name === name;
for (let y = Math.ceil(view.bands[band].top) + 2; y < view.bands[band].bottom; y += 3)
  for (let x = 4; x < view.width; x += 4)
    if (isOn(x, y) && [-2, 2].every((d) => isOn(x + d, y + d) && isOn(x - d, y + d)))
      return [x - (view.width >> 1), y - (view.height >> 1)];
"""


class Page(CommandTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update", "window-size=1500,1000"]:
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # without which Chromium refuses to run as root
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(os.environ["CHROMEDRIVER"]), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.value("performance.getEntriesByType('resource').length"), 0)

    def open(self, path, *options):
        self.framegraph("report", path, "-o", "page.html", *options)
        self.browser.get((self.folder / "page.html").as_uri())

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def point_at(self, band, name):
        x, y = self.browser.execute_script(FIND_POINT, band, name)
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(self.find("#chart"), x, y)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def test_a_click_on_anything_gives_its_reasons(self):
        self.open(WORKLOADS / "forward-1080p.json")
        self.assertIn("39.8 MiB", self.text("#figures"))
        for band, name, reason in [
            ("names", "sky", "opaque and sky share a physical pass"),
            ("grid", "bloom.up3", "It must follow bloom.down4 in step 5"),
            ("grid", "hdr", "hdr is stored, as bloom.down1 reads it"),
            ("queues", "Step 1", "Read after write: opaque reads shadow"),
            ("memory", "shadow", "Shares memory withbloom.down1.out"),
        ]:
            self.point_at(band, name).perform()
            self.assertIn(name, self.text("#tip"))
            self.point_at(band, name).click().perform()
            self.assertEqual(self.text("h2"), name)
            self.assertIn(reason, self.text("#panel"))

    def test_links_keys_and_the_address_move_the_selection(self):
        self.open(WORKLOADS / "deferred-4k.json", "--queues", 2)
        self.find(".reason .link").click()
        self.assertEqual(self.text("h2"), "debug.normals.out")
        self.press("/", "gbuffer", Keys.ENTER)
        self.find("h1").click()
        self.press(Keys.ARROW_RIGHT)
        self.assertEqual(self.text("h2"), "decals")
        self.browser.refresh()
        self.assertEqual(self.text("h2"), "decals")
        self.press(Keys.ESCAPE)
        self.assertIn("Alive at the peak", self.text("#panel"))
        for figure in self.browser.find_elements(By.CSS_SELECTOR, ".figure"):
            figure.click()
            self.assertTrue(self.find("#panel .row").is_displayed())

    def test_search_reaches_any_pass_of_a_large_frame(self):
        self.run_program("generate-frame", "renderer", 10000, 1, "large.json")
        last = json.loads((self.folder / "large.json").read_text())["passes"][-1]["name"]
        self.open("large.json")
        self.press("/", "no such thing")
        self.assertEqual(self.text("#panel"), "Nothing matches.")
        self.press(Keys.ESCAPE, "/", last.upper(), Keys.ENTER)
        self.assertEqual(self.text("h2"), last)
        self.assertTrue(self.value("view.first > 9000 && view.first <= view.selected.from && view.selected.from <= view.last"))
        self.find("#zoom-fit").click()
        self.assertTrue(self.value("view.first === 0 && view.last === columns.length - 1"))

    def test_dragging_pans_and_selects_nothing(self):
        self.open(WORKLOADS / "openworld.json")
        ActionChains(self.browser, duration=0).drag_and_drop_by_offset(self.find("#chart"), -320, 0).perform()
        self.assertEqual(self.value("[view.left, view.selected]"), [20, None])

    def test_names_full_of_markup_stay_text(self):
        frame = chain(AWKWARD_NAMES)
        frame["device"] = {"name": AWKWARD_NAMES[1]}
        frame["passes"][1]["group"] = AWKWARD_NAMES[0]
        frame["pictures"] = [{"resource": AWKWARD_NAMES[0], "after": AWKWARD_NAMES[0],
                              "thumbnail": 'x" onerror="window.broken=1', "note": AWKWARD_NAMES[1]}]
        self.open(self.save(frame))
        self.assertEqual(self.text("h1"), AWKWARD_NAMES[0])
        for earlier, name in zip([None, *SHOWN_NAMES], SHOWN_NAMES):
            self.press(Keys.ARROW_RIGHT)
            self.assertEqual(self.text("h2"), name)
            self.assertIn(f"It must follow {earlier} in" if earlier else AWKWARD_NAMES[1], self.text("#panel"))
            self.assertEqual(self.value("[document.scripts.length, document.images.length, window.broken]"), [2, 0, None])

    def test_times_and_thumbnails_are_shown(self):
        frame = chain(["a", "b"])
        frame["timings"] = [{"pass": "a", "gpu_ms": 0.25}, {"pass": "b", "gpu_start_ms": 0.25, "gpu_ms": 1.5}]
        frame["pictures"] = [{"resource": "a", "after": "a", "thumbnail": ONE_PIXEL, "note": "Values 0 to 1"}]
        self.open(self.save(frame))
        self.assertIn("1.75 msGPU", self.text("#figures"))
        self.assertEqual(self.find(".gallery img").get_property("naturalWidth"), 1)
        self.find(".gallery button").click()
        self.assertEqual(self.text("figcaption"), "a after a. Values 0 to 1")
        self.point_at("times", "b").click().perform()
        self.assertIn("GPU 1.50 ms", self.text(".chips"))

    def test_an_empty_frame_opens(self):
        self.open(self.save({"version": 1, "resources": [], "passes": []}))
        self.find("#chart").click()
        self.press(Keys.ARROW_RIGHT, Keys.ARROW_DOWN)
        self.assertIn("0passes run", self.text("#figures"))


class Graphviz(CommandTest):
    def draw(self, path):
        self.framegraph("report", path, "-o", "frame.dot")
        done = subprocess.run([os.environ["DOT"], "-Tsvg", self.folder / "frame.dot"], capture_output=True, check=True)
        return ElementTree.fromstring(done.stdout)

    def test_names_stay_text(self):
        picture = self.draw(self.save(chain(AWKWARD_NAMES)))
        labels = [node.find("{*}text").text for node in picture.iterfind(".//{*}g[@class='node']")]
        self.assertCountEqual(labels, SHOWN_NAMES * 2)
        self.assertEqual(len(picture.findall(".//{*}g[@class='edge']")), 11)

    def test_physical_passes_are_clusters(self):
        self.assertEqual(len(self.draw(WORKLOADS / "forward-1080p.json").findall(".//{*}g[@class='cluster']")), 2)


if __name__ == "__main__":
    unittest.main()
