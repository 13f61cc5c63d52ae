/** The frame of the dashboard, and the page that the address names. */
import { type Child, h } from './core/dom.js';
import { connection } from './core/service.js';
import { currentToken, session, signOut, takeTokenFromLink } from './core/session.js';
import { setTitle, Visit } from './core/visit.js';
import { campaignPage } from './pages/campaign.js';
import { campaignsPage } from './pages/campaigns.js';
import { ensemblePage } from './pages/ensemble.js';
import { ensemblesPage } from './pages/ensembles.js';
import { jobPage } from './pages/job.js';
import { queuePage } from './pages/queue.js';
import { signInPage } from './pages/sign-in.js';
import { submitPage } from './pages/submit.js';
import { button } from './parts/fields.js';
import { identify, identity } from './parts/identity.js';
import { empty } from './parts/notices.js';

interface Section {
  name: string;
  title: string;
  page: (visit: Visit) => Child;
  itemPage?: (visit: Visit, id: string) => Child;
}

const SECTIONS: Section[] = [
  { name: 'jobs', title: 'Queue', page: queuePage, itemPage: jobPage },
  { name: 'campaigns', title: 'Campaigns', page: campaignsPage, itemPage: campaignPage },
  { name: 'ensembles', title: 'Ensembles', page: ensemblesPage, itemPage: ensemblePage },
  { name: 'submit', title: 'Submit', page: submitPage },
];
const OUTAGE = 'The service cannot be reached. What you see may be out of date. Trying again…';

const main = h('main', { tabindex: -1 });
const banner = h('div', { class: 'connection', role: 'status' });
const links = SECTIONS.map(({ name, title }) => h('a', { href: `#/${name}` }, title));
const nav = h('nav', { class: 'sections', 'aria-label': 'Sections' }, links);
const leave = button('Sign out', () => signOut(), true, { class: 'link' });
let stay = new AbortController();

function pageOf(visit: Visit): Child {
  const [, name = 'jobs', id] = visit.path.split('/').map((part) => part || undefined);
  const section = SECTIONS.find((candidate) => candidate.name === name);
  for (const link of links) link.ariaCurrent = link.hash === `#/${name}` ? 'page' : null;
  setTitle(section?.title ?? 'Not found');
  if (section && id === undefined) return section.page(visit);
  if (section?.itemPage && id !== undefined) return section.itemPage(visit, id);
  return [
    h('h1', {}, 'Not found'),
    empty('There is no such page', h('a', { href: '#/jobs' }, 'Go to the queue')),
  ];
}

function show(whySignedOut?: string): void {
  takeTokenFromLink();
  stay.abort();
  stay = new AbortController();
  const isSignedIn = currentToken() !== null;
  nav.hidden = leave.hidden = !isSignedIn;
  identify(stay.signal);
  const page = isSignedIn ? pageOf(new Visit(location.hash, stay.signal)) : signInPage(whySignedOut);
  main.replaceChildren(...h('div', {}, page).childNodes);
  if (!isSignedIn) main.querySelector('input')?.focus();
}

function navigate(whySignedOut?: string): void {
  main.focus();
  scrollTo(0, 0);
  show(whySignedOut);
}

function header(): HTMLElement {
  const skip = button('Skip to the content', () => main.focus(), true, { class: 'skip' });
  const brand = h(
    'span',
    { class: 'brand' },
    h('img', { src: 'dashboard/static/icon.svg', alt: '' }),
    'Ergodic',
  );
  return h(
    'header',
    {},
    h('div', { class: 'row' }, skip, brand, nav, h('a', { href: 'docs' }, 'API'), identity, leave),
  );
}

connection.addEventListener('lost', () => (banner.textContent ||= OUTAGE));
connection.addEventListener('found', () => banner.replaceChildren());
session.addEventListener('change', (event) =>
  navigate((event as CustomEvent<string | null>).detail ?? undefined),
);
addEventListener('hashchange', () => navigate());
document.body.append(header(), banner, main);
show();
