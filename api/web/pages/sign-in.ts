import { type Child, h } from '../core/dom.js';
import { signIn } from '../core/session.js';
import { setTitle } from '../core/visit.js';
import { remark } from '../parts/blocks.js';
import { field, form } from '../parts/fields.js';
import { notice } from '../parts/notices.js';

export function signInPage(refusal: string | undefined): Child {
  setTitle('Sign in');
  const token = h('input', { type: 'password', required: true, autocomplete: 'current-password' });
  return form(
    { class: 'card sign-in' },
    () => signIn(token.value.trim()),
    h('h1', {}, 'Sign in'),
    refusal && h('div', { role: 'alert' }, notice('error', refusal)),
    field('Token', token),
    h('button', { class: 'primary' }, 'Sign in'),
    remark([
      h('code', {}, 'ergodic up'),
      ' says where the token is. In a terminal, it prints a link that signs you in. In a group, an administrator gives you a token.',
    ]),
  );
}
