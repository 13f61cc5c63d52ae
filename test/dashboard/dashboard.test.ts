import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { figure } from '../../api/web/core/format.js';
import { type Runner, startRunner } from '../../runners/runner.js';
import { coloursOf, hasChromium, hasFocus, pressByKeyboard, tabTo, useBrowser } from '../support/browser.js';
import { quenchedJob, until } from '../support/command.js';
import { LONG_LEASE_SECONDS, TOKEN, useService } from '../support/service.js';
import { SLOW } from '../support/slow.js';

const service = useService();

const MARKUP = '<img src=x onerror=alert(1)>"</a><b>';
const NARROW_AND_DARK = { viewport: { width: 360, height: 700 }, colorScheme: 'dark' } as const;
const BEAM = {
  mesh: { box: { min: [0, 0], max: [5, 1], cells: [10, 2] } },
  plane: 'stress',
  material: { young: 2e11, poisson: 0.3, density: 8000 },
  supports: [{ group: 'xmin', fix: ['x', 'y'] }],
};
const tinyChain = (spec = {}, fields = {}) => quenchedJob({ lattice: [2, 2, 2, 2], ...spec }, fields);

describe('the files of the dashboard', () => {
  it('need no token, and come with a policy that allows nothing from elsewhere', async () => {
    const { headers } = await service.anonymous().get('/').expect(200).expect('content-type', /html/);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self' 'sha256-/);
    const script = await service.anonymous().get('/dashboard/app/main.js').expect(200);
    await service
      .anonymous()
      .get('/dashboard/app/main.js')
      .set('if-none-match', script.headers.etag)
      .expect(304);
    await service.anonymous().get('/dashboard/app/..%2Fapp.js').expect(404);
  });

  it('offer the examples that need no file', async () => {
    const { body } = await service.anonymous().get('/dashboard/examples').expect(200);
    const groups = Object.fromEntries(body.items.map(({ id, group }) => [id, group]));
    expect(groups).toMatchObject({ 'cavity.yaml': 'Jobs', 'campaigns/plaquette.yaml': 'Campaigns' });
    expect(Object.keys(groups)).not.toContain('cylinder.yaml');
  });
});

describe.skipIf(!hasChromium)('the dashboard', () => {
  const open = useBrowser();

  async function visit(route: string, options?: Parameters<typeof open>[1]): Promise<Page> {
    const page = await open(`${service.api.url}/#token=${TOKEN}`, options);
    await page.waitForURL(/#\/jobs$/);
    await page.goto(`${service.api.url}/#/${route}`);
    return page;
  }

  const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
  const state = (page: Page, name: string) => page.getByRole('status').getByText(name, { exact: true });
  const overflows = (page: Page) => page.evaluate('document.documentElement.scrollWidth > innerWidth');

  async function downloaded(page: Page, press: () => Promise<void>): Promise<string> {
    const [download] = await Promise.all([page.waitForEvent('download'), press()]);
    return text(await download.createReadStream());
  }

  it('signs in by form or by link, and says what is empty or missing', async () => {
    const page = await open(service.api.url, { refusals: /status of 40[14]/ });
    await page.getByLabel('Token').fill('another tökén');
    await page.keyboard.press('Enter');
    await page.getByText('The service does not know that token.').waitFor();
    await page.keyboard.type(`${TOKEN}\n`);
    await page.getByText('No jobs yet').waitFor();
    await page.getByText('No runner is connected').waitFor();
    await button(page, 'Sign out').click();

    await page.goto(`${service.api.url}/#token=${TOKEN}`);
    await page.getByText('No jobs yet').waitFor();
    expect(page.url()).toBe(`${service.api.url}/#/jobs`);
    await page.getByRole('link', { name: 'Campaigns' }).click();
    await page.getByText('No campaigns yet').waitFor();
    await page.goto(`${service.api.url}/#/jobs/${crypto.randomUUID()}`);
    expect(await page.getByRole('alert').textContent()).toContain('Not found');
  });

  it(
    'pages and filters the queue, keeps the focus through updates, and outlasts the service',
    SLOW,
    async () => {
      await Promise.all(
        Array.from({ length: 26 }, (_, seed) => service.client.submit(tinyChain({}, { seed }))),
      );
      const page = await visit('jobs', { refusals: /net::ERR_|status of 503/ });
      const rows = page.getByRole('group', { name: 'Jobs' }).locator('tbody tr');
      const first = page.getByRole('link', { name: await rows.first().getByRole('link').innerText() });
      expect(await rows.first().innerText()).toMatch(/no runner/);
      await tabTo(first);

      const port = Number(new URL(service.api.url).port);
      await service.api.close();
      await page.getByText('The service cannot be reached').waitFor();
      expect(await rows.count()).toBe(25);
      await service.startApi(port);
      await service.client.submit(tinyChain({}, { name: MARKUP, tags: ['<b>tag'] }));
      await page.getByRole('link', { name: MARKUP }).waitFor();
      expect(await page.getByText('The service cannot be reached').count()).toBe(0);
      expect(await hasFocus(first)).toBe(true);
      expect(await page.locator('main img, main b').count()).toBe(0);

      await pressByKeyboard(button(page, 'Next'));
      await until(async () => (await rows.count()) === 2);
      await page.getByLabel('Tag').fill('<b>tag');
      await page.keyboard.press('Enter');
      await until(async () => (await rows.count()) === 1);
      expect(page.url()).toContain('tag=%3Cb%3Etag');
      await service.platform.db.job.updateMany({ data: { state: 'cancelled', finishedAt: new Date() } });
    },
  );

  it('shows who is signed in, what is not theirs to change, and that their token was revoked', async () => {
    const { token } = await service.person('visitor', 'read');
    const { id } = await service.client.submit(tinyChain());
    await service.client.cancel(id);
    const page = await open(`${service.api.url}/#token=${token}`, { refusals: /status of 40[13]/ });
    await page.getByRole('banner').getByText('visitor (read)').waitFor();
    await page.goto(`${service.api.url}/#/jobs/${id}`);
    await page.getByText('Your token can only read').waitFor();
    expect(await button(page, 'Retry').count()).toBe(0);

    await page.getByRole('link', { name: 'Submit' }).click();
    await button(page, 'Submit').click();
    await page.getByText(/needs the role submit/).waitFor();
    await service.client.tokens.revoke('visitor');
    await page.getByRole('link', { name: 'Queue' }).click();
    await page.getByText('The service does not know that token.').waitFor();
    expect(await page.getByRole('banner').innerText()).not.toContain('visitor');
  });

  it("shows a job's ranks, and resumes it on another number", SLOW, async () => {
    const { id } = await service.client.submit(tinyChain({ lattice: [4, 4, 4, 4] }, { ranks: 4 }));
    await service.client.pause(id);
    const page = await visit('jobs');
    await page.getByRole('columnheader', { name: 'Ranks' }).waitFor();
    await page.goto(`${service.api.url}/#/jobs/${id}`);
    await button(page, 'Resume…').click();
    expect(await page.getByLabel('Ranks').inputValue()).toBe('4');
    await page.getByLabel('Ranks').fill('2');
    await page.keyboard.press('Enter');
    await state(page, 'queued').waitFor();
    expect(await service.client.cancel(id)).toMatchObject({ ranks: 2 });
  });

  it('plots 100,000 values, and keeps a log as text', async () => {
    const { id } = await service.client.submit(tinyChain({ gauge: { beta: 1 }, trajectories: 99_998 }));
    await service.post(`/v1/jobs/${id}/pause`).expect(200);
    const { db } = service.platform;
    const series = await db.series.create({ data: { jobId: id, name: 'plaquette' } });
    await db.$executeRaw`
      INSERT INTO measurements (series_id, step, value)
      SELECT ${series.id}, step, step % 2 FROM generate_series(1, 100000) AS step`;
    await db.logEntry.create({ data: { jobId: id, level: 'warning', message: MARKUP, time: new Date() } });

    const page = await visit(`jobs/${id}`);
    const history = page.getByRole('figure', { name: 'History of plaquette, 100,000 steps' });
    await page.getByRole('figure', { name: 'Histogram of plaquette, 99,998 values' }).waitFor();
    await page.getByText('2 steps, as given').waitFor();
    await tabTo(history);
    await page.keyboard.press('End');
    await history.getByText('100,000').waitFor();
    await page.getByText(`warning: ${MARKUP}`).waitFor();
    expect(await page.locator('.log img, .log b').count()).toBe(0);
  });

  describe('with a runner', () => {
    let runner: Runner;
    beforeAll(async () => {
      runner = await startRunner({ ...service.connections, device: 'cpu', leaseSeconds: LONG_LEASE_SECONDS });
    });
    afterAll(() => runner?.close());

    it('submits, follows, pauses and cancels a job from the keyboard', SLOW, async () => {
      const page = await visit('jobs', { refusals: /status of 400/ });
      const { keyboard } = page;
      await pressByKeyboard(page.getByRole('link', { name: 'Submit', exact: true }));
      const editor = page.getByLabel('The job or campaign');
      await tabTo(editor);
      await keyboard.press('ControlOrMeta+A');
      await keyboard.insertText(JSON.stringify(tinyChain({ gauge: { beta: 'high' }, trajectories: 1e6 })));
      await pressByKeyboard(button(page, 'Submit'));
      await pressByKeyboard(button(page, 'spec.gauge.beta'));
      // That has selected the bad value.
      await keyboard.type('5.7');
      await pressByKeyboard(button(page, 'Submit'));

      const history = page.getByRole('figure', { name: /^History of plaquette/ });
      const early = await history.getAttribute('aria-label');
      await until(async () => (await history.getAttribute('aria-label')) !== early);
      await pressByKeyboard(button(page, 'Pause'));
      await state(page, 'paused').waitFor();
      expect(await hasFocus(button(page, 'Resume'))).toBe(true);
      const steps = (await service.client.job(page.url().split('/').at(-1)!)).progress.step.toLocaleString(
        'en',
      );
      await page.getByRole('figure', { name: `History of plaquette, ${steps} steps` }).waitFor();
      await page.getByText('% of the limit').first().waitFor();

      await pressByKeyboard(button(page, 'Cancel…'));
      await pressByKeyboard(button(page, 'Cancel the job'));
      await state(page, 'cancelled').waitFor();
    });

    it('uploads an input, and downloads an output', async () => {
      const page = await visit('submit');
      await page.getByLabel('Start from an example').selectOption('linear.solve');
      const buffer = Buffer.from(
        '%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n',
      );
      await page.getByLabel('Upload').setInputFiles({ name: 'a.mtx', mimeType: 'text/plain', buffer });
      await page.getByText('Its id is now in the document.').waitFor();
      await button(page, 'Submit').click();
      expect(await downloaded(page, () => button(page, 'solution.mtx').click())).toMatch(/^%%MatrixMarket/);
    });

    it('steps through pictures', SLOW, async () => {
      const particles = { plummer: { count: 64 } };
      const spec = { particles, gravity: { method: 'direct' }, timeStep: 0.01, steps: 2, saveEvery: 1 };
      const { id } = await service.client.submit({ kind: 'nbody.evolve', spec });
      await service.completion(id);
      const page = await visit(`jobs/${id}`);
      await page.getByRole('img', { name: /png, step 2$/ }).waitFor();
      await pressByKeyboard(button(page, 'Earlier'));
      const picture = page.getByRole('img', { name: /png, step 1$/ });
      expect(
        await picture.evaluate((image) => image.decode().then(() => image.naturalWidth)),
      ).toBeGreaterThan(0);
    });

    it('draws a loaded beam that bends down, and is reddest at its wall', async () => {
      const { id } = await service.client.submit({
        kind: 'structure.static',
        spec: { ...BEAM, loads: [{ group: 'xmax', traction: [0, -1e6] }] },
      });
      const page = await visit(`jobs/${id}`, NARROW_AND_DARK);
      const stress = await coloursOf(page.getByRole('img', { name: /coloured by von Mises stress$/ }));
      expect(stress.red.x).toBeLessThan(0.3);
      expect(stress.blue.y).toBeGreaterThan(stress.red.y + 0.01);
      expect(await overflows(page)).toBe(false);

      await page.getByLabel('Colour', { exact: true }).selectOption('displacement');
      expect((await coloursOf(page.getByRole('img', { name: /by displacement$/ }))).red.x).toBeGreaterThan(
        0.7,
      );
      const { result } = await service.client.job(id);
      await page.getByRole('figure').getByText(figure(result.maxDisplacement.value, 4)).waitFor();
      expect(await page.getByRole('region', { name: 'History and histogram' }).isVisible()).toBe(false);
    });

    it('draws the chosen mode of a solid, and turns and animates it', SLOW, async () => {
      const mesh = { box: { min: [0, 0, 0], max: [5, 1, 0.5], cells: [5, 1, 1] } };
      const supports = [{ group: 'xmin', fix: ['x', 'y', 'z'] }];
      const spec = { mesh, material: BEAM.material, supports, modes: 3 };
      const { id } = await service.client.submit({ kind: 'structure.modes', spec });
      const { result } = await service.completion(id);
      const page = await visit(`jobs/${id}`, NARROW_AND_DARK);
      await page.getByLabel('Mode', { exact: true }).selectOption({ index: 1 });
      const drawing = page.getByRole('img', {
        name: `The shape of mode 2: ${figure(result.frequencies[1], 5)} Hz`,
      });
      expect((await coloursOf(drawing)).red.x).toBeGreaterThan(0.6);
      expect(page.url()).toContain('shape=mode_2');

      await drawing.focus();
      for (let press = 0; press < 12; press++) await page.keyboard.press('ArrowRight');
      const turned = await coloursOf(drawing);
      expect(turned.red.x).toBeLessThan(0.4);
      await button(page, 'Animate').click();
      await until(async () => Math.abs((await coloursOf(drawing)).red.x - turned.red.x) > 0.01);
    });

    it('runs a campaign, in a narrow dark window', async () => {
      const page = await visit('submit', { ...NARROW_AND_DARK, refusals: /status of 40[04]/ });
      const job = tinyChain({ trajectories: 20, saveEvery: 10 });
      const sweep = { 'gauge.beta': [4, 4.5], 'integrator.steps': [8, 10] };
      const goal = { observable: 'plaquette', error: 1e-9, maxTrajectories: 20 };
      await page
        .getByLabel('The job or campaign')
        .fill(JSON.stringify({ name: MARKUP, job, sweep, until: goal }));
      await button(page, 'Dry run').click();
      await page.getByText('4 jobs: 4 points × 1 replica').waitFor();
      await button(page, 'Submit').click();

      await page.getByRole('heading', { name: MARKUP }).waitFor();
      await page.getByText('The budget ended before the target.').waitFor();
      const plot = page.getByRole('figure', { name: 'plaquette against gauge.beta, 4 points' });
      await plot.getByText('integrator.steps = 10').waitFor();
      expect(await overflows(page)).toBe(false);
      const csv = await downloaded(page, () => page.getByTitle('Download results.csv').click());
      expect(csv.trim().split('\n')).toHaveLength(5);
      await page.getByLabel('or a formula').fill('binder(nothing)');
      await page.keyboard.press('Enter');
      expect(await page.getByRole('alert').textContent()).toContain('polyakovAbs');
      await page.getByLabel('or a formula').fill('susceptibility(polyakovAbs)');
      await page.keyboard.press('Enter');
      await page.getByRole('figure', { name: 'susceptibility(polyakovAbs) against gauge.beta' }).waitFor();
    });

    it('finds an ensemble, and shows its chains together', async () => {
      const spec = { gauge: { beta: 3.5 }, trajectories: 20, saveEvery: 10 };
      for (const seed of [1, 2])
        await service.completion((await service.client.submit(tinyChain(spec, { seed }))).id);
      const page = await visit('jobs', NARROW_AND_DARK);
      await page.getByRole('link', { name: 'Ensembles' }).click();
      await page.getByLabel('β').fill('90..');
      await page.keyboard.press('Enter');
      await page.getByText('No ensembles match').waitFor();
      await page.getByLabel('β').fill('3.2..3.8');
      await page.keyboard.press('Enter');
      await page.getByRole('link', { name: '2×2×2×2 at β = 3.5' }).click();
      await page.getByRole('figure', { name: 'Histogram of plaquette, 40 values' }).waitFor();
      const configurations = page.getByRole('group', { name: 'Configurations' });
      await configurations.waitFor();
      expect(await configurations.getByText(/^(hot|cold) start$/).count()).toBe(4);
      expect(await overflows(page)).toBe(false);
    });
  });
});
