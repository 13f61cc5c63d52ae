/** Real Chromium. Every page fails its test if it logs an error, or asks anything of another origin. */
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findChromium, launchChromium } from '../../scripts/chromium.js';

export const hasChromium = findChromium() !== undefined;

const PATIENCE_MS = 120_000;
const MOST_TABS = 200;

interface PageOptions {
  /** Chromium logs every refused request, also one that the test provokes. */
  refusals?: RegExp;
  viewport?: { width: number; height: number };
  colorScheme?: 'light' | 'dark';
}

/** The tests take turns in one tab, which each leaves signed out: loading the modules anew takes longer than most do. */
export function useBrowser() {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await launchChromium();
    // Without a GPU an animation keeps a core busy.
    page = await browser.newPage({ reducedMotion: 'reduce' });
    page.setDefaultTimeout(PATIENCE_MS);
  });
  afterAll(() => browser?.close());

  return async function open(url: string, options: PageOptions = {}): Promise<Page> {
    const { refusals, viewport = { width: 1280, height: 720 }, colorScheme = 'light' } = options;
    const faults: string[] = [];
    const listeners = Object.entries({
      pageerror: (error) => faults.push(error.stack ?? error.message),
      console(message) {
        if (message.type() === 'error' && !refusals?.test(message.text())) faults.push(message.text());
      },
      request(request) {
        if (new URL(request.url()).origin !== new URL(url).origin)
          faults.push(`a request to ${request.url()}`);
      },
    });
    for (const [event, listener] of listeners) page.on(event as never, listener);
    onTestFinished(async () => {
      const leave = page.getByRole('button', { name: 'Sign out' });
      if (await leave.isVisible()) await leave.dispatchEvent('click');
      for (const [event, listener] of listeners) page.off(event as never, listener);
      expect(faults).toEqual([]);
    });
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.goto(url);
    return page;
  };
}

export function hasFocus(target: Pick<Locator, 'evaluate'>): Promise<boolean> {
  return target.evaluate((element) => element.matches(':focus-visible'));
}

/** Presses Tab until the target has a visible focus. */
export async function tabTo(target: Locator): Promise<void> {
  await target.waitFor();
  // Finding it by its role takes longer than a press.
  const element = await target.elementHandle();
  for (let presses = 0; !(await hasFocus(element)); presses++) {
    if (presses === MOST_TABS) throw new Error(`Tab never reaches ${target}`);
    await target.page().keyboard.press('Tab');
  }
}

export async function pressByKeyboard(target: Locator): Promise<void> {
  await tabTo(target);
  await target.page().keyboard.press('Enter');
}

/** The centres of an element's red pixels and of its blue ones, as the screen shows it, in shares of its size. */
export async function coloursOf(target: Locator): Promise<Record<'red' | 'blue', { x: number; y: number }>> {
  const png = (await target.screenshot()).toString('base64');
  return target.page().evaluate(async (base64) => {
    /* global createImageBitmap, OffscreenCanvas */
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    function centreOf(channel: number) {
      let [x, y, count] = [0, 0, 0];
      for (let pixel = 0; pixel < width * height; pixel++) {
        if (data[4 * pixel + channel] < data[4 * pixel + 1] + 70) continue;
        [x, y, count] = [x + (pixel % width), y + Math.floor(pixel / width), count + 1];
      }
      return { x: x / count / width, y: y / count / height };
    }
    return { red: centreOf(0), blue: centreOf(2) };
  }, png);
}
