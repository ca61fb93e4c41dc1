// page.mjs BUILD WORKSPACE ROUNDS: the processor seconds that the page's server takes to answer, each time after a new tag.
import path from 'node:path';

const [build, workspace, rounds] = process.argv.slice(2);
const rescore = await import(path.join(build, 'dist/index.js'));
const audit = await rescore.openAudit({ workspace });
const by = { reviewer: 'generator', reviewerKind: 'model' };
const server = await rescore.serveReview(audit, { ...by, port: 0 });
const { origin, hash } = new URL(server.url);
const headers = { Authorization: `Bearer ${hash.replace('#token=', '')}`, Origin: origin };

async function secondsFor(route, body) {
  const before = process.cpuUsage();
  const post = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`${origin}/api/${route}`, { headers, ...post });
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const times = { scores: [], effect: [] };
await secondsFor('scores');
for (let round = 1; round <= Number(rounds); round++) {
  const task = `task-${String(round).padStart(3, '0')}`;
  const tagAgain = () => secondsFor('tag', { trials: [`${task}__11`], tag: 'none' });
  await tagAgain();
  times.scores.push(await secondsFor('scores'));
  await tagAgain();
  times.effect.push(await secondsFor(`effect?finding=${task}/wording`));
}
await server.close();
audit.close();
console.log(JSON.stringify(times));
