const HOME_PATH = /(?<![\w.-])(\/(?:home|Users)\/|[A-Z]:\\{1,2}Users\\{1,2})(?!USER\b)[\w.@-]{1,64}/g;

const SHAPES = [
  '\\b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|xox[abprs]-|sk-|[sr]k_live_|AIza)(?=[\\w-]{0,200}\\d)[\\w-]{20,400}',
  '\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b',
  '\\beyJ[\\w-]{10,2000}\\.[\\w-]{10,8000}\\.[\\w-]{10,2000}',
  '-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\\w\\s+/=\\\\]{0,8000}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?',
];
const AFTER_WORDS = [
  '(?<=\\bBearer )[\\w.~+/=-]{20,2000}',
  '(?<=://[^\\s:/@"]{1,100}:)[^\\s/@"]{4,200}(?=@)',
  '(?<=(?:_KEY|TOKEN|SECRET|PASSWORD)\\\\?["\']?\\s?[=:]\\s?\\\\?["\']?)(?=[\\w.+/=-]{0,200}\\d)[\\w.+/=-]{16,400}',
];
const TOKEN = new RegExp([...SHAPES, ...AFTER_WORDS].join('|'), 'g');

/** Looking behind at every place is slow, and few texts have any of those words. */
const MAY_HOLD_TOKEN = new RegExp([...SHAPES, 'Bearer |://|_KEY|TOKEN|SECRET|PASSWORD'].join('|'));

/** Hides user names in home paths, and strings shaped like credentials. */
export function mask(text: string): string {
  const withoutNames = text.replace(HOME_PATH, '$1USER');
  return MAY_HOLD_TOKEN.test(withoutNames) ? withoutNames.replace(TOKEN, 'MASKED') : withoutNames;
}

/** What `mask` would hide in a text that must not be altered. */
export function sensitiveKinds(text: string): string[] {
  return [
    ...(text.search(HOME_PATH) < 0 ? [] : ['a home path']),
    ...(!MAY_HOLD_TOKEN.test(text) || text.search(TOKEN) < 0 ? [] : ['a token-like string']),
  ];
}
