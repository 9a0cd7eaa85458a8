// At this rate, the longest recording is far below the server's limit.
const BITS_PER_SECOND = 64_000;
const LONGEST_MS = 10 * 60_000;

export interface Recording {
  stop: () => void;
  /** Settles when it has stopped and the microphone is free again. */
  audio: Promise<Blob>;
}

export async function record(): Promise<Recording> {
  if (!navigator.mediaDevices) throw new Error("Browsers allow dictation only over HTTPS.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error("No microphone can be used. Connect one, and allow it for this site.");
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: BITS_PER_SECOND });
  const stop = () => recorder.stop();
  const timer = setTimeout(stop, LONGEST_MS);
  const audio = new Promise<Blob>((resolve) => {
    recorder.addEventListener("dataavailable", ({ data }) => {
      clearTimeout(timer);
      for (const track of stream.getTracks()) track.stop();
      resolve(data);
    });
  });
  recorder.start();
  return { stop, audio };
}
