import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { decodeText } from '../../support/decode.js';
import { messageOf, UserError } from '../../support/errors.js';
import { arrayAt, type JsonObject, stringAt, valueAt } from '../../support/json.js';
import type { ChosenContext } from './kubeconfig.js';

/** The status of an ExecCredential. */
interface Credential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** A token file may be rotated. */
const TOKEN_FILE_MS = 60_000;

/**
 * Signs requests from a user's token file or credential plug-in. The client reads no `tokenFile`, and would run a
 * plug-in for each request, without the variable that tells it what is wanted.
 */
export class Credentials {
  readonly #context: ChosenContext;
  #current: Promise<Credential> | undefined;

  constructor(context: ChosenContext) {
    this.#context = context;
  }

  isAuthProvider(): boolean {
    const { token, tokenFile, exec } = this.#context.user;
    return !token && !!(tokenFile || exec);
  }

  async applyAuthentication(_user: unknown, options: Pick<RequestOptions, 'cert' | 'key' | 'headers'>): Promise<void> {
    this.#current ??= this.#obtain();
    const asked = this.#current;
    // Of the requests that find it expired, only the first asks again.
    if (Date.parse((await asked).expirationTimestamp ?? '') <= Date.now() && asked === this.#current)
      this.#current = this.#obtain();
    const { token, clientCertificateData: cert, clientKeyData: key } = await this.#current;
    if (cert) Object.assign(options, { cert, key });
    if (token) options.headers = { ...options.headers, Authorization: `Bearer ${token}` };
  }

  /** After the server has refused them. */
  renew(): void {
    this.#current = undefined;
  }

  async #obtain(): Promise<Credential> {
    const { user } = this.#context;
    const file = stringAt(user, 'tokenFile');
    try {
      if (!file) return await runPlugin(user.exec as JsonObject, this.#context.cluster);
      const expirationTimestamp = new Date(Date.now() + TOKEN_FILE_MS).toISOString();
      return { token: decodeText(fs.readFileSync(file)).trim(), expirationTimestamp };
    } catch (error) {
      const source = file ? `token file ${file}` : `credential plug-in ${stringAt(user, 'exec', 'command')}`;
      const hint = stringAt(user, 'exec', 'installHint') ?? '';
      throw new UserError(`The kubeconfig's ${source} gave no credentials: ${messageOf(error)}. ${hint}`.trim());
    }
  }
}

async function runPlugin(exec: JsonObject, cluster: JsonObject): Promise<Credential> {
  const interactive = !!process.stdin.isTTY && exec.interactiveMode !== 'Never';
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(arrayAt(exec, 'env').map((one) => [stringAt(one, 'name'), stringAt(one, 'value')])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
  };
  // It may ask the user to log in.
  const plugin = spawn(stringAt(exec, 'command') ?? '', arrayAt(exec, 'args').map(String), {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(plugin.stdout), once(plugin, 'close')]);
  if (code !== 0) throw new Error(`it exited with ${code}`);
  // A parser's message would quote the output, which may hold a secret.
  const status = await Promise.resolve(output)
    .then((json) => JSON.parse(json).status)
    .catch(() => undefined);
  if (!status?.token && !status?.clientCertificateData) throw new Error('it printed no ExecCredential');
  return status;
}

function clusterInfo({ extensions, 'certificate-authority': file, ...cluster }: JsonObject): JsonObject {
  const own = arrayAt(extensions).find((one) => stringAt(one, 'name') === 'client.authentication.k8s.io/exec');
  const authority = typeof file === 'string' && { 'certificate-authority-data': fs.readFileSync(file, 'base64') };
  return { ...cluster, ...authority, config: valueAt(own, 'extension') };
}
