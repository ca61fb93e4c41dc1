/** Bad input or usage. The message names the file, the cause and the next step, and is shown without a stack. */
export class UserError extends Error {
  override name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function isMissingFile(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

/** Refuses a stored file that a later release wrote, rather than misreading it. */
export function checkVersion(file: string, found: unknown, newest: number): void {
  if (typeof found === 'number' && found > newest) {
    throw new UserError(
      `${file} has format version ${found}, and this rescore reads up to ${newest}. Upgrade rescore.`,
    );
  }
}
