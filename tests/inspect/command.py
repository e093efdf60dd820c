"""The framegraph command, as a user or a script calls it."""
import json
import unittest

from harness import AWKWARD_NAMES, WORKLOADS, CommandTest, chain, texture

FORWARD = WORKLOADS / "forward-1080p.json"
DEFERRED = WORKLOADS / "deferred-4k.json"


class Usage(CommandTest):
    def test_wrong_usage_is_status_2(self):
        for arguments in [
            [], ["plot"], ["plan"], ["plan", FORWARD, FORWARD], ["plan", FORWARD, "--jason"],
            ["plan", FORWARD, "--schedule", "fast"], ["plan", FORWARD, "--queues", "0"],
            ["plan", FORWARD, "--queues", "4"], ["plan", FORWARD, "--budget", "-1"],
            ["plan", FORWARD, "--budget", "0"], ["plan", FORWARD, "--budget", "99999999999999GiB"],
            ["bench", FORWARD], ["bench", FORWARD, "--mode", "cold", "--frames", "1e3"],
            ["report", FORWARD], ["report", FORWARD, "-o", "frame.pdf"], ["explain", FORWARD, "nobody"],
            ["diff", FORWARD], ["diff", FORWARD, FORWARD, "--max-memory-growth", "%"],
        ]:
            with self.subTest(arguments):
                self.framegraph(*arguments, status=2)

    def test_a_wrong_graph_is_status_1_and_names_the_file_the_passes_and_the_cause(self):
        frame = chain(["a", "b"])
        frame["passes"][0]["depends_on"] = ["b"]
        frame["passes"][1]["depends_on"] = ["a"]
        message = self.framegraph("plan", self.save(frame), status=1)
        self.assertRegex(message, r'(?s)frame\.json: .*\n  "a" runs after "b"')
        self.assertIn("absent.json: cannot read it", self.framegraph("plan", "absent.json", status=1))

    def test_a_buffer_may_be_named_back_buffer(self):
        frame = chain(["a"])
        frame["resources"].insert(0, {"name": "back buffer", "type": "buffer", "size": 4, "imported": True})
        self.assertIn("1 run", self.framegraph("plan", self.save(frame)))

    def test_names_cannot_steer_the_terminal(self):
        path = self.save(chain(AWKWARD_NAMES))
        broken = chain(AWKWARD_NAMES)
        broken["passes"][4]["type"] = AWKWARD_NAMES[4]
        for text in [
            self.framegraph("plan", path, "--why"),
            self.framegraph("plan", path, "--json"),
            self.framegraph("explain", path, AWKWARD_NAMES[4]),
            self.framegraph("diff", FORWARD, path),
            self.framegraph("plan", self.save(broken, "broken.json"), status=1),
        ]:
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
            self.assertIn("\\u001b[2j", text.lower())
        self.assertIn(AWKWARD_NAMES[5], self.framegraph("plan", path))
        self.assertEqual([name for step in self.plan(path)["steps"] for name in step["passes"]], AWKWARD_NAMES)


class Plan(CommandTest):
    def test_json_accounts_for_every_pass_and_byte(self):
        plan = self.plan(DEFERRED, "--check")
        declared = [entry["name"] for entry in json.loads(DEFERRED.read_text())["passes"]]
        run = [name for step in plan["steps"] for name in step["passes"]]
        self.assertCountEqual(run + plan["culled"], declared)
        self.assertEqual(plan["culled"], ["debug.normals"])
        self.assertEqual(plan["stats"]["barrier_batches"], sum(bool(step["barriers"]) for step in plan["steps"]))
        self.assertEqual(plan["stats"]["transient_bytes"], max(r["offset"] + r["size"] for r in plan["resources"]))
        self.assertEqual({(step["queue"], len(step["waits"])) for step in plan["steps"]}, {("graphics", 0)})
        self.assertIn("histogram", [step.get("fill") for step in plan["steps"] if not step["passes"]])

    def test_a_barrier_on_all_memory_says_so(self):
        passes = [{"name": "a", "type": "compute"}, {"name": "b", "type": "compute", "depends_on": ["a"]}]
        plan = self.plan(self.save({"version": 1, "resources": [], "passes": passes}))
        [barrier] = plan["steps"][1]["barriers"]
        self.assertEqual((barrier["resource"], barrier["all_memory"]), (None, True))

    def test_waits_order_the_users_of_a_resource_across_queues(self):
        steps = self.plan(DEFERRED, "--queues", 2)["steps"]
        finished, latest = [], {}
        for index, step in enumerate(steps):
            self.assertTrue(all(i < index and steps[i]["queue"] != step["queue"] for i in step["waits"]))
            earlier = step["waits"] + latest.get(step["queue"], [])
            finished.append(set(earlier).union(*(finished[i] for i in earlier)))
            latest[step["queue"]] = [index]
        step_of = {name: index for index, step in enumerate(steps) for name in step["passes"]}
        self.assertEqual(steps[step_of["ao"]]["queue"], "compute")
        self.assertIn(step_of["gbuffer"], finished[step_of["ao"]])
        self.assertIn(step_of["ao.blury"], finished[step_of["lighting"]])

    def test_schedule_and_budget_reach_the_compiler(self):
        order = [name for step in self.plan(DEFERRED, "--schedule", "declared")["steps"] for name in step["passes"]]
        declared = [entry["name"] for entry in json.loads(DEFERRED.read_text())["passes"]]
        self.assertEqual(order, [name for name in declared if name in order])
        self.assertLessEqual(self.plan(DEFERRED, "--budget", "290MiB")["stats"]["transient_bytes"], 290 << 20)
        self.assertIn("budget", self.framegraph("plan", DEFERRED, "--budget", 1000, status=1))

    def test_the_table_and_explain_give_reasons(self):
        table = self.framegraph("plan", DEFERRED)
        self.assertRegex(table, r"render +gbuffer\n +\+  decals\n +clear +store +albedo")
        self.assertIn("debug.normals: It is culled", table)
        self.assertIn('"depth" is not stored', self.framegraph("plan", FORWARD, "--why"))
        self.assertIn('"opaque" reads "shadow"', self.framegraph("explain", FORWARD, "opaque"))
        self.assertIn("It shares memory with", self.framegraph("explain", FORWARD, "shadow"))
        self.assertIn("their targets differ", self.framegraph("explain", FORWARD, "sky", "ui"))

    def test_an_empty_frame(self):
        path = self.save({"version": 1, "resources": [], "passes": []})
        self.assertEqual(self.plan(path)["stats"]["transient_bytes"], 0)
        self.framegraph("bench", path, "--mode", "retained", "--frames", 3)


class Bench(CommandTest):
    def test_each_mode_runs_exactly_its_frames(self):
        for mode, compiles in [("cold", 7), ("redeclare", 1), ("retained", 1), ("replay", 1)]:
            result = json.loads(self.framegraph("bench", DEFERRED, "--mode", mode, "--frames", 7, "--json"))
            self.assertEqual([result[key] for key in ("frames", "callbacks", "compiles")], [7, 7 * 60, compiles])
            if mode != "cold":
                self.assertEqual(result["allocations"], 0)
        self.assertIn("1 frames of 13 passes", self.framegraph("bench", FORWARD, "--mode", "replay", "--frames", 1))

    def test_generated_frames_are_sound_and_repeatable(self):
        for kind in ["renderer", "chain", "fan", "hub", "alive", "arrays", "tree"]:
            with self.subTest(kind):
                for name in ("a.json", "b.json"):
                    self.run_program("generate-frame", kind, 300, 5, name)
                self.assertEqual((self.folder / "a.json").read_bytes(), (self.folder / "b.json").read_bytes())
                self.assertAlmostEqual(self.plan("a.json", "--check")["stats"]["passes"], 300, delta=60)


class Diff(CommandTest):
    def setUp(self):
        super().setUp()
        self.save(chain(["a", "b", "out"]), "old.json")
        frame = chain(["a", "b", "c", "out"])
        frame["resources"][0] = texture("a", width=512)
        self.save(frame, "new.json")

    def test_it_lists_what_changed(self):
        text = self.framegraph("diff", "old.json", "new.json")
        self.assertRegex(text, r"Transient bytes +524288 +786432 +\+262144 +\+50\.0%")
        self.assertIn("+ pass c\n~ pass out\n    - reads b as sampled\n    + reads c as sampled\n", text)
        self.assertIn("~ resource a\n    - is transient, 256x256 rgba8unorm\n", text)
        self.assertNotIn("pass a", text)
        self.assertIn("No pass or resource", self.framegraph("diff", "old.json", "old.json"))

    def test_limits_fail_only_past_their_edge(self):
        for option, allowed, refused in [
            ("--max-memory-growth", "50%", "49.9%"), ("--max-memory-growth", "256KiB", "262143"),
            ("--max-batch-growth", "1", "0"), ("--max-barrier-growth", "2", "1"),
            ("--max-physical-pass-growth", "34%", "33%"), ("--max-pass-growth", "1", "0%"),
        ]:
            self.framegraph("diff", "old.json", "new.json", option, allowed)
            self.assertIn(option, self.framegraph("diff", "old.json", "new.json", option, refused, status=1))
            self.framegraph("diff", "new.json", "old.json", option, "0")


class Report(CommandTest):
    def slices(self, frame):
        self.framegraph("report", self.save(frame), "-o", "trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        return [event for event in events if event["ph"] == "X" and event["pid"] == 1]

    def test_a_trace_has_a_slice_for_each_pass(self):
        self.assertEqual([event["name"] for event in self.slices(chain(AWKWARD_NAMES))], AWKWARD_NAMES)

    def test_a_trace_keeps_measured_times_and_parts_overlapping_passes(self):
        frame = chain(["a", "b", "c"])
        frame["timings"] = [{"pass": name, "gpu_start_ms": start, "gpu_ms": 2} for name, start in zip("abc", [0, 1, 2])]
        a, b, c = self.slices(frame)
        self.assertEqual([(event["ts"], event["dur"]) for event in (a, b, c)], [(0, 2000), (1000, 2000), (2000, 2000)])
        self.assertTrue(a["tid"] == c["tid"] != b["tid"])

    def test_no_file_is_lost(self):
        path = self.save(chain(["a"]))
        before = path.read_bytes()
        self.framegraph("report", path, "-o", "./frame.json", status=2)
        self.assertEqual(path.read_bytes(), before)
        (self.folder / "old.html").write_text("old")
        self.framegraph("report", FORWARD, "--budget", 1, "-o", "old.html", status=1)
        self.assertEqual((self.folder / "old.html").read_text(), "old")
        self.assertIn("cannot write it", self.framegraph("report", path, "-o", "absent/new.html", status=1))

    def test_a_link_is_written_through(self):
        (self.folder / "link.dot").symlink_to("real.dot")
        self.framegraph("report", FORWARD, "-o", "link.dot")
        self.assertTrue((self.folder / "link.dot").is_symlink())
        self.assertIn("digraph", (self.folder / "real.dot").read_text())


if __name__ == "__main__":
    unittest.main()
