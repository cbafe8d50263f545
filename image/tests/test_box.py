"""How the box keeps itself: its card, privileges, watchdogs, clock, Wi-Fi and password."""

import codecs
import re
import unittest
from typing import Any

from box import CARD_BYTES, Box, Card
from built import wait_for

WIFI_FILE = "name=Café upstairs\r\npassword=open sesame\r\ncountry=GB\r\n"


class Keeping(unittest.TestCase):
    box: Box

    @classmethod
    def setUpClass(cls) -> None:
        card = Card("box")
        card.allow_ssh()
        cls.box = Box(card, "-rtc", "base=2000-01-01")
        cls.box.set_up()

    def service(self, name: str) -> str:
        return self.box.shell(f"systemctl show --value --property {name} niles")

    def network(self, field: str) -> Any:
        return self.box.page.send("GET", "/api/network")[1].get(field)

    def start_second_radio(self, network: str, addresses: str) -> None:
        """Makes wlan1 a phone or a router."""
        self.box.shell(f"""
            modprobe mac80211_hwsim radios=2
            systemctl stop second-radio || true
            mkdir -p /run/systemd/network
            printf '[Match]\\nName=wlan1\\n[Network]\\n{addresses}\\n' \\
                > /run/systemd/network/wlan1.network
            networkctl reload
            printf 'network={{\\n{network}\\n}}\\n' > /run/wlan1.conf
            systemd-run -u second-radio wpa_supplicant -i wlan1 -c /run/wlan1.conf
        """)

    def test_the_page_is_served(self) -> None:
        self.assertIn("<title>Niles", self.box.page.get("/"))

    def test_the_box_is_called_niles(self) -> None:
        avahi = "org.freedesktop.Avahi"
        self.assertEqual(
            self.box.shell(f"busctl call {avahi} / {avahi}.Server GetHostName"), 's "niles"'
        )

    def test_every_unit_has_started(self) -> None:
        self.box.shell("systemctl is-system-running --wait || { systemctl --failed; false; }")

    def test_the_root_is_read_only_and_the_data_fills_the_card(self) -> None:
        self.assertEqual(self.box.shell("findmnt -no VFS-OPTIONS /").split(",")[0], "ro")
        sizes = [int(size) for size in self.box.shell("lsblk -nbo SIZE /dev/vda?").split()]
        self.assertEqual(sizes[1], sizes[2], "the spare slot")
        self.assertEqual(sum(sizes) + (4 << 20), CARD_BYTES)
        self.assertGreater(int(self.box.shell("findmnt -nbo SIZE /var")), 0.95 * sizes[3])

    def test_logs_stay_in_memory(self) -> None:
        self.assertEqual(self.box.shell("find /var -name '*.journal'"), "")
        self.assertNotEqual(self.box.shell("find /run/log -name '*.journal'"), "")

    def test_niles_has_no_privileges(self) -> None:
        status = self.box.shell(f"cat /proc/{self.service('MainPID')}/status")
        for line in [r"Uid:\t[1-9]", r"CapBnd:\t0+\n", r"NoNewPrivs:\t1", r"Seccomp:\t2"]:
            self.assertRegex(status, line)

    def test_the_hardware_watchdog_is_armed_and_a_frozen_niles_is_replaced(self) -> None:
        self.assertEqual(self.box.shell("cat /sys/class/watchdog/watchdog0/state"), "active")
        wait_for("Niles to be up", lambda: self.service("ActiveState") == "active")
        frozen = self.service("MainPID")
        self.box.shell(f"kill -STOP {frozen}")
        wait_for("a new process", lambda: self.service("MainPID") not in ["0", frozen])
        self.box.page.wait_until_served()
        wait_for("the note", lambda: "Watchdog" in self.box.card.text("niles-trouble.txt"))

    def test_the_time_is_unknown_until_a_browser_gives_it(self) -> None:
        question = {"text": "what time is it"}
        self.assertIn("don't know the time", self.box.page.ask(question)["reply"])
        noon_in_2030 = 1_893_499_200_000
        self.box.page.do("PUT", "/api/clock", {"now": noon_in_2030})
        wait_for("noon", lambda: re.search("12|noon", self.box.page.ask(question)["reply"]))

    def test_a_file_on_the_boot_partition_resets_the_password(self) -> None:
        self.box.page.rename_home("Kept")
        wait_for(
            "the used code to go", lambda: "code" not in self.box.card.text("niles-address.txt")
        )
        self.box.cut_power()
        self.box.card.put("niles-reset-password.txt", b"")
        self.box.switch_on()
        self.box.page.wait_until_served()
        wait_for("the reset", lambda: not self.box.page.get("/api/session")["claimed"])
        self.box.page.claim(self.box.card.setup_code())
        self.assertEqual(self.box.page.home_name(), "Kept")

    def test_without_a_network_a_phone_can_join_the_hotspot(self) -> None:
        hotspot = self.network("hotspot")
        phone = f'ssid="{hotspot["name"]}"\\npsk="{hotspot["password"]}"\\nproto=RSN'
        self.start_second_radio(phone, "DHCP=ipv4")
        # No SSH session outlasts the cable, so the phone's address comes by the console.
        self.box.shell("""
            systemd-run --on-active=1 --timer-property=AccuracySec=1ms sh -c '
                networkctl down eth0
                systemctl restart niles-system
                timeout 120 sh -c "until ip -4 address show wlan1 | grep -q inet; do sleep 1; done"
                ip -br -4 address show wlan1 | xargs echo The phone has > /dev/console
                networkctl up eth0'
        """)
        said = re.compile("The phone has(.*)\n")
        leased = wait_for("the phone", lambda: said.search(self.box.console.read_text("latin-1")))
        self.box.page.wait_until_served()
        self.assertIn(" 192.168.4.", leased[1])

    def test_without_a_screen_wifi_comes_from_a_file_that_notepad_saved(self) -> None:
        router = 'ssid="Café upstairs"\\npsk="open sesame"\\nmode=2\\nfrequency=2437\\nproto=RSN'
        self.start_second_radio(router, "Address=10.9.8.1/24\\nDHCPServer=yes")
        notepad = (codecs.BOM_UTF8 + WIFI_FILE.encode()).hex().upper()
        self.box.shell(f"""
            mount -o remount,rw /boot/firmware
            echo {notepad} | basenc -d --base16 > /boot/firmware/niles-wifi.txt
            mount -o remount,ro /boot/firmware
            systemctl restart niles-system
        """)
        address = wait_for("Wi-Fi", lambda: self.network("wifi"))
        self.assertRegex(address, r"^10\.9\.8\.")
        self.assertNotIn("sesame", self.box.card.text("niles-wifi.txt"))

        self.box.page.do(
            "PUT", "/api/network/wifi", {"name": "Café upstairs", "password": "mistaken"}
        )
        self.assertIn(
            "refused the password", wait_for("a refusal", lambda: self.network("trouble"))
        )
        wait_for("the saved network again", lambda: self.network("wifi"))
