"""What the tests of the framegraph command share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["FRAMEGRAPH_PROGRAMS"])
WORKLOADS = Path(__file__).resolve().parents[2] / "workloads"

# Each would do harm, or be lost, wherever it was taken for anything but text.
AWKWARD_NAMES = [
    "</script><script>window.broken=1</script>",
    "<img src=x onerror=window.broken=1><!--",
    'say "hi"]; a -> b [x="\\',
    "&lt;b&gt; \\N {p0} `x` %s%n",
    "\x1b[2J\x07\x9b\r\n\u202egnp",
    "影 ظل 🌒 __proto__",
]


def texture(name, **more):
    return {"name": name, "type": "texture", "format": "rgba8unorm", "width": 256, "height": 256, **more}


def chain(names):
    """Render passes that each sample the one before, and write a texture with their own name."""
    resources = [texture(name, imported=name == names[-1]) for name in names]
    passes = [
        {"name": name, "type": "render",
         "reads": [{"resource": earlier, "as": "sampled"} for earlier in names[:i][-1:]],
         "writes": [{"resource": name, "as": "color", "load": "clear"}]}
        for i, name in enumerate(names)
    ]
    return {"version": 1, "name": names[0], "resources": resources, "passes": passes}


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, frame, name="frame.json"):
        (self.folder / name).write_text(json.dumps(frame))
        return self.folder / name

    def run_program(self, program, *arguments, status=0):
        done = subprocess.run([PROGRAMS / program, *map(str, arguments)], cwd=self.folder, capture_output=True)
        out, errors = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, errors)
        self.assertEqual(bool(errors), status != 0, errors)
        return out + errors

    def framegraph(self, *arguments, status=0):
        return self.run_program("framegraph", *arguments, status=status)

    def plan(self, *arguments):
        return json.loads(self.framegraph("plan", "--json", *arguments))
