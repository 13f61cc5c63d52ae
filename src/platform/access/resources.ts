/** What the service takes and shows of tokens. These schemas give both the OpenAPI document and the client's types. */
import Type, { type Static } from 'typebox';
import { closed, defaulted, WORD } from '../../kinds/schema.js';
import { nullable, time } from '../resources.js';
import { ROLES } from './roles.js';

const about = 'To `read` everything; also to `submit`, and change what it owns; or to `administer` all.';

export const newTokenSchema = closed({
  // A name begins with a letter, so that no id is a name, and is shorter than a secret.
  name: Type.String({
    pattern: WORD,
    maxLength: 40,
    description: 'Shown as the `owner` of its jobs. A letter, and then letters, digits and `_.@-`.',
  }),
  role: defaulted(Type.Enum(ROLES, { default: 'submit', description: about })),
});
export type NewToken = Static<typeof newTokenSchema>;

export const replacementSchema = closed({
  role: Type.Optional(Type.Enum(ROLES, { description: 'By default the role stays.' })),
});
export type Replacement = Static<typeof replacementSchema>;

export const tokenSchema = Type.Object(
  {
    id: Type.Integer(),
    name: Type.String(),
    role: Type.Enum(ROLES, { description: about }),
    createdAt: time,
    revokedAt: nullable(time),
  },
  { title: 'Token' },
);
export type TokenResource = Static<typeof tokenSchema>;

export const issuedTokenSchema = Type.Object(
  {
    ...tokenSchema.properties,
    token: Type.String({ description: 'The secret. It is not stored, and never shown again.' }),
  },
  { title: 'IssuedToken' },
);
export type IssuedToken = Static<typeof issuedTokenSchema>;
