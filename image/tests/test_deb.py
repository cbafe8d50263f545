"""This machine's package on a clean Debian 12, started by its own systemd unit."""

import re
import shutil
import subprocess
import unittest

from built import CACHE, COMMAND, INDIRECT, OUT, run, try_out, wait_for
from page import Page

ROOT = CACHE / "installed"
FAKETIME = "/usr/lib/x86_64-linux-gnu/faketime/libfaketimeMT.so.1"


class Package(unittest.TestCase):
    def test_the_service_starts_is_claimed_and_works_the_house(self) -> None:
        shutil.rmtree(ROOT / "var/lib/niles", ignore_errors=True)
        console = CACHE / "deb-console.log"
        command = ["systemd-nspawn", "-D", str(ROOT), "--register=no", "--keep-unit"]
        command += ["--console=pipe", "/lib/systemd/systemd"]
        with console.open("w") as log:
            container = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.addCleanup(container.wait)
        self.addCleanup(container.terminate)

        wait_for("the page's port", lambda: ":8470" in run("ss", "-ltn"))
        page = Page(8470)
        page.wait_until_ready()
        first = run("pgrep", "--parent", str(container.pid)).strip()
        inside = ["nsenter", "--all", "--target", first]
        wait_for("the unit", lambda: "=active" in run(*inside, "systemctl", "show", "niles"))
        [code] = re.findall(r"Setup code: (.*)", run(*inside, "journalctl", "-b", "-u", "niles"))
        page.claim(code)
        page.do("PUT", "/api/hubs", {"demo": True})
        wait_for("the demo house", lambda: page.get("/api/house")["devices"])
        self.assertEqual(page.ask(INDIRECT)["tier"], 1)
        self.assertTrue(page.is_on("Desk Lamp"))
        run(*inside, "niles", "ask", "turn off the desk lamp")
        self.assertFalse(page.is_on("Desk Lamp"))

        shutil.copy(COMMAND, ROOT / "srv")
        [spoken] = try_out([*inside, "niles"], {"audio": f"/srv/{COMMAND.name}"})
        self.assertEqual(list(spoken["changes"].values()), [{"on": True}], spoken)

    def test_the_amd64_program_hears_and_thinks_without_avx(self) -> None:
        celeron = ["qemu-x86_64-static", "-cpu", "Nehalem"]
        # Its clock is slowed with it, or Tier 1 would run out of time.
        celeron += ["-E", f"LD_PRELOAD={FAKETIME}", "-E", "FAKETIME=+0 x0.02"]
        program = OUT / "amd64/program/niles.bin"
        requests = [{"audio": str(COMMAND)}, INDIRECT]
        models = str(CACHE / "models")
        spoken, indirect = try_out([*celeron, program], *requests, NILES_MODELS=models)
        self.assertEqual(list(spoken["changes"].values()), [{"on": True}], spoken)
        self.assertEqual(indirect["tier"], 1, indirect)
        self.assertIn({"on": True}, indirect["changes"].values())
