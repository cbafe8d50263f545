// Backing up, restoring and erasing. Each asks for the password again.

import { fieldError, post, request } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { openDialog } from "../../ui/dialog.js";
import { field, form, input, masked, password } from "../../ui/form.js";
import { tell } from "../../ui/toast.js";

const MAX_BYTES = 64 * 2 ** 20;

const currentPassword = () => field("Niles’s password", password("current", "current-password"));

export function backUp() {
  openDialog("Back up", ({ close }) => {
    async function save(values) {
      const file = await (await request("backup", { method: "POST", json: values })).blob();
      const download = `niles-${new Date().toLocaleDateString("sv")}.backup`;
      h("a", { href: URL.createObjectURL(file), download }).click();
      close();
      tell("The backup is in your downloads.");
    }
    return form(
      { submit: "Download", save },
      field(
        "Passphrase",
        masked("passphrase", { autofocus: true }),
        "At least 8 characters. Nobody can open the backup without it, so write it down.",
      ),
      field("Passphrase again", masked("again")),
      currentPassword(),
    );
  });
}

export const backupFields = () => [
  field("Backup file", input("file", null, { type: "file" })),
  field("Its passphrase", masked("passphrase")),
];

/** Sends a backup. The secrets go ahead in a header, so a stranger's upload is never kept. */
export async function upload(path, { file, ...secrets }) {
  if (!file) throw fieldError("file", "Choose a backup file.");
  if (file.size > MAX_BYTES) throw fieldError("file", "That file is too large to be a backup.");
  const headers = { "niles-secrets": new URLSearchParams(secrets) };
  await request(path, { method: "POST", headers, body: file });
}

export function restore() {
  const save = (values) => upload("restore", values).then(() => location.reload());
  openDialog("Restore a backup", () =>
    form(
      { submit: "Replace everything", save, kind: "danger" },
      h("p", {}, "All that Niles keeps is replaced by the backup, except the password."),
      backupFields(),
      currentPassword(),
    ),
  );
}

export function erase() {
  async function save(values) {
    const { code } = await post("reset", values);
    location.hash = `code=${code}`;
    location.reload();
  }
  openDialog("Reset Niles", () =>
    form(
      { submit: "Erase everything", save, kind: "danger" },
      h(
        "p",
        {},
        "Settings, hubs, scenes, lists, timers, rules, tokens and the password are erased, " +
          "and Niles starts as new. This can’t be undone.",
      ),
      currentPassword(),
    ),
  );
}
