import { isUtf8 } from 'node:buffer';
import { isLfsPointer, LFS_ADVICE } from '../support/lfs.js';

/** What an editor, a shell or a clone seems to have done to a patch. It is stored byte for byte all the same. */
export function doubtAboutPatch(content: Buffer): { reason: string; detail: string } | undefined {
  if (isLfsPointer(content)) return { reason: 'patch that was not downloaded', detail: `it ${LFS_ADVICE}` };
  if (!isUtf8(content))
    return {
      reason: 'patch that is not valid UTF-8',
      detail: 'it is kept byte for byte, so restore it if it was saved in another encoding',
    };
  if (content.toString('utf8', 0, 3) === '\ufeff')
    return {
      reason: 'patch with a byte order mark',
      detail: 'it is kept byte for byte, and its first line is lost to git',
    };
  // A patch of a file with CRLF has plain headers.
  if (/^(diff --git|---) [^\r\n]*\r/.test(content.toString('latin1', 0, 1000)))
    return {
      reason: 'patch whose line endings were converted',
      detail: 'it is kept byte for byte, and may not apply until they are LF again',
    };
  return undefined;
}
