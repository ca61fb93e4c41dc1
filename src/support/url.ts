export function isUrl(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

/** Whether following `to` would give up the encryption that `from` had. */
export function isDowngrade(from: string, to: string): boolean {
  return /^https:/i.test(from) && !/^https:/i.test(to);
}
