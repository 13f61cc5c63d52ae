/**
 * `npm run screenshots [FOLDER]` runs a campaign on a service of its own, and writes docs/images/dashboard.png.
 * With a folder, it also runs other jobs, and writes every page there: light, dark and narrow.
 */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from './chromium.js';

const [folder] = process.argv.slice(2);
const token = randomUUID();
const LOOKS = {
  light: { viewport: { width: 1280, height: 900 } },
  dark: { viewport: { width: 1280, height: 900 }, colorScheme: 'dark' },
  narrow: { viewport: { width: 390, height: 800 } },
};

const chain = {
  lattice: [4, 4, 4, 2],
  gauge: { beta: 5.1 },
  thermalization: 50,
  trajectories: 300,
  saveEvery: 150,
};
const CAMPAIGN = {
  name: 'Deconfinement at Nt = 2',
  tags: ['quenched'],
  seed: 1,
  job: { kind: 'lattice.hmc', spec: { ...chain, algorithm: 'heatbath' } },
  sweep: {
    lattice: [
      [2, 2, 2, 2],
      [4, 4, 4, 2],
    ],
    'gauge.beta': [4.7, 4.85, 5, 5.1, 5.2, 5.35, 5.5],
  },
  until: { observable: 'polyakovAbs', error: 0.02, maxTrajectories: 20_000 },
};
const JOBS = {
  chain: {
    kind: 'lattice.hmc',
    name: 'Near the transition',
    seed: 2,
    spec: { ...chain, thermalization: 0, trajectories: 600 },
  },
  stars: {
    kind: 'nbody.evolve',
    name: "Plummer's sphere",
    spec: { particles: { plummer: { count: 2048 } }, timeStep: 0.05, steps: 8, saveEvery: 2 },
  },
};

async function startService(home) {
  const env = { ...process.env, ERGODIC_TOKEN: token, XDG_STATE_HOME: home };
  for (const name of ['DATABASE_URL', 'REDIS_URL']) delete env[name];
  const args = ['dist/cli/main.js', 'up', '--port', '0', '--data', join(home, 'data')];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const [announcement] = await Promise.race([once(child.stdout, 'data'), ended]);
  const [url] = /http:\S+/.exec(announcement) ?? [];
  if (!url) throw new Error('The service did not start.');
  return { url, stop: () => child.kill() && ended };
}

async function runToEnd(url, section, document) {
  const headers = { authorization: `Bearer ${token}` };
  const ask = async (path, init) => (await fetch(`${url}/v1/${path}`, { headers, ...init })).json();
  let work = await ask(section, { method: 'POST', body: JSON.stringify(document) });
  if (!work.id) throw new Error(work.detail);
  while (!work.finishedAt) work = await sleep(500).then(() => ask(`${section}/${work.id}`));
  return work;
}

async function shoot(browser, url, look, route, screenshot) {
  const page = await browser.newPage(look);
  await page.goto(`${url}/#token=${token}`);
  await page.goto(`${url}/#/${route}`);
  await sleep(1500);
  await page.waitForFunction("!document.querySelector('[aria-busy]')");
  await page.screenshot(screenshot);
  await page.close();
}

async function shootEveryPage(browser, url, campaignRoute) {
  const routes = { campaign: campaignRoute };
  for (const [name, document] of Object.entries(JOBS)) {
    const { id, ensembleId } = await runToEnd(url, 'jobs', document);
    routes[name] = `jobs/${id}`;
    if (ensembleId) routes.ensemble = `ensembles/${ensembleId}`;
  }
  for (const section of ['jobs', 'campaigns', 'ensembles', 'submit']) routes[section] = section;
  for (const [name, route] of Object.entries(routes)) {
    for (const [lookName, look] of Object.entries(LOOKS)) {
      await shoot(browser, url, look, route, {
        path: join(folder, `${name}-${lookName}.png`),
        fullPage: true,
      });
    }
  }
}

const home = mkdtempSync(join(tmpdir(), 'ergodic-screenshots-'));
const browser = await launchChromium();
const service = await startService(home);
try {
  const route = `campaigns/${(await runToEnd(service.url, 'campaigns', CAMPAIGN)).id}`;
  await shoot(browser, service.url, LOOKS.light, route, { path: 'docs/images/dashboard.png' });
  if (folder) await shootEveryPage(browser, service.url, route);
} finally {
  await Promise.all([browser.close(), service.stop()]);
  rmSync(home, { recursive: true, force: true });
}
