import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getMimeType } from 'hono/utils/mime';
import type { Audit } from '../store/audit.js';
import { isFolder } from '../support/disk.js';
import { codeOf, messageOf, UserError } from '../support/errors.js';
import { limits } from '../support/limits.js';
import { packageRoot } from '../support/package-root.js';
import { readTree } from '../support/tree.js';
import { ownPageOnly, requireToken } from './guard.js';
import { withShortPaths } from './repair.js';
import { apiRoutes } from './routes.js';
import { ServedAudit, type ServeOptions } from './served-audit.js';

export interface ReviewOptions extends ServeOptions {
  /** By default `USUAL_PORT`, so that links outlive a restart, or any free port if that is taken. */
  port?: number;
}

export interface ReviewServer {
  /** Holds the token. */
  url: string;
  reviewer: string;
  /** Stops any rerun, and waits for it to clear up. The audit stays open. */
  close(): Promise<void>;
}

export const USUAL_PORT = 7372;

/** Serves the review page on loopback, for one reviewer. */
export async function serveReview(audit: Audit, options: ReviewOptions = {}): Promise<ReviewServer> {
  const token = randomBytes(24).toString('base64url');
  const served = new ServedAudit(audit, options);
  const server = createServer(getRequestListener(appOf(served, token).fetch, { overrideGlobalObjects: false }));
  await listen(server, options.port);
  return {
    // A fragment is never sent, so the token stays out of logs.
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`,
    reviewer: served.reviewer.reviewer,
    close: async () => {
      server.close();
      server.closeAllConnections();
      await served.close();
    },
  };
}

function appOf(served: ServedAudit, token: string): Hono {
  const folder = path.join(packageRoot, 'dist/web/page');
  if (!isFolder(folder)) throw new UserError(`${folder} is missing. Run "npm run build".`);
  // Read once, so that no request ever names a path on disk.
  const page = readTree(folder);
  return new Hono()
    .use(ownPageOnly)
    .use('/api/*', requireToken(token), bodyLimit({ maxSize: limits.fileBytes }))
    .route('/api', apiRoutes(served))
    .get('*', (context) => {
      const name = context.req.path.slice(1) || 'index.html';
      const file = page.get(name);
      if (!file) return context.notFound();
      // The browser asks for the icon at every change of the address. The other names hold their file's digest.
      if (name !== 'index.html') context.header('Cache-Control', 'private, max-age=86400');
      return context.body(new Uint8Array(file.content), 200, { 'Content-Type': getMimeType(name) ?? 'text/plain' });
    })
    .onError((error, context) =>
      context.json({ error: withShortPaths(served.audit, messageOf(error)) }, error instanceof UserError ? 400 : 500),
    );
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65535)) {
    throw new UserError('--port must be a whole number from 0 to 65535.');
  }
  try {
    await once(server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') throw error;
    if (port !== undefined) throw new UserError(`Port ${port} is in use. Choose another with --port, or leave it out.`);
    await listen(server, 0);
  }
}
