import { fileSize } from "@/lib/format";
import { notifyFailed } from "@/lib/notify";
import type { Attachment, Chat } from "./Chat";

// The server's limits. Far past them it would drop the connection instead of saying why.
const MAX_FILES = 10;
const MAX_BYTES = 20 * 1024 * 1024;

export async function attach(chat: Chat, files: File[]) {
  for (const file of files) {
    const { attachments } = chat.state;
    const bytes = attachments.reduce((sum, { data }) => sum + data.length * 0.75, file.size);
    if (attachments.length === MAX_FILES || bytes > MAX_BYTES) {
      const limit = `${MAX_FILES} files and ${fileSize(MAX_BYTES)}`;
      return notifyFailed(`${file.name} was not attached: a message takes up to ${limit}.`);
    }
    await read(file).then(
      (attachment) => chat.set({ attachments: [...chat.state.attachments, attachment] }),
      () => notifyFailed(`${file.name} could not be read.`),
    );
  }
}

function read(file: File) {
  return new Promise<Attachment>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, data: String(reader.result).replace(/^.*,/, "") });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
