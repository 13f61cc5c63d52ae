/** What a launcher and its ranks have printed, which matters only once they are lost. */

const KEPT_CHARACTERS = 16_384;
const SHOWN_CHARACTERS = 600;
/** Open MPI and MPICH set their notices between such lines. */
const RULE = /^[-=]{20,}\s*$/m;
/** Notices that follow any loss, and name no cause. */
const BOILERPLATE = /^Primary job terminated normally|^MPI_ABORT was invoked/;

export class LastWords {
  private text = '';

  add(text: string): void {
    if (process.env.ERGODIC_DEBUG) process.stderr.write(text);
    this.text = (this.text + text).slice(-KEPT_CHARACTERS);
  }

  /** On one line. */
  get gist(): string {
    const notices = this.text.split(RULE).map((notice) => notice.replace(/^=|\s+/gm, ' ').trim());
    const gist = notices.filter((notice) => notice && !BOILERPLATE.test(notice)).join(' ');
    if (gist.length <= SHOWN_CHARACTERS) return gist;
    return `${gist.slice(0, SHOWN_CHARACTERS / 2)} … ${gist.slice(-SHOWN_CHARACTERS / 2)}`;
  }
}
