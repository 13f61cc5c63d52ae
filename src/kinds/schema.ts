/** Helpers for the schemas of specs. A schema's static type is that of a spec with its defaults filled in. */
import Type, { type TNumberOptions, type TObjectOptions, type TProperties, type TSchema } from 'typebox';

/** An object that refuses unknown keys. */
export function closed<Properties extends TProperties>(properties: Properties, options: TObjectOptions = {}) {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

/** A field that users may leave out, and that a `default`, or else the kind's `complete`, then fills in. */
export function defaulted<Schema extends TSchema>(schema: Schema): Schema {
  return Type.Optional(schema);
}

export function positive(description: string, options: TNumberOptions = {}) {
  return Type.Number({ exclusiveMinimum: 0, description, ...options });
}

/** The pattern of a name that needs no quotes in a shell or an address. */
export const WORD = '^[A-Za-z][A-Za-z0-9_.@-]*$';
