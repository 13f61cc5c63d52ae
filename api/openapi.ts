/** The OpenAPI document, made from the routes' schemas, and the pages that serve it. */
import { STATUS_CODES } from 'node:http';
import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance, FastifySchema } from 'fastify';
import { stringify } from 'yaml';
import { problemSchema } from '../src/platform/resources.js';
import { VERSION } from '../src/version.js';
import { PROBLEM_TYPE } from './problems.js';

/** An answer, as OpenAPI describes one. A route gives a bare schema where the answer is JSON. */
export function media(type: string, description: string, schema: object = { type: 'string' }) {
  return { description, content: { [type]: { schema } } };
}

function withEveryAnswer(schema: FastifySchema): FastifySchema {
  const problem = media(PROBLEM_TYPE, 'What went wrong, with the field and the cause.', problemSchema);
  const answers = Object.entries((schema.response ?? {}) as Record<string, object>).map(
    ([status, answer]) =>
      [
        status,
        'content' in answer ? answer : media('application/json', STATUS_CODES[status] ?? '', answer),
      ] as const,
  );
  return { ...schema, response: { ...Object.fromEntries(answers), default: problem } };
}

/** Moves each schema that has a title to `components`, so that it is written once and has a name. */
function withNamedSchemas(document: { paths?: object; components?: object }): object {
  const schemas: Record<string, object> = {};
  function named(node: unknown): unknown {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) return node.map(named);
    const copy = Object.fromEntries(Object.entries(node).map(([key, member]) => [key, named(member)]));
    if (typeof copy.title !== 'string' || copy.type !== 'object') return copy;
    schemas[copy.title] = copy;
    return { $ref: `#/components/schemas/${copy.title}` };
  }
  return { ...document, paths: named(document.paths), components: { ...document.components, schemas } };
}

interface Operation {
  requestBody?: { required: boolean; content: Record<string, { schema?: { minProperties?: number } }> };
}

/** The generator takes every body for required, also one that says that it may be empty. */
function withOptionalBodies<Document extends { paths?: object }>(document: Document): Document {
  const paths = Object.values(document.paths ?? {}) as Record<string, Operation>[];
  for (const { requestBody } of paths.flatMap((path) => Object.values(path))) {
    if (requestBody?.content['application/json']?.schema?.minProperties === 0) requestBody.required = false;
  }
  return document;
}

/** To be called before any route is added. */
export async function describeRoutes(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Ergodic',
        version: VERSION,
        description: 'Runs simulations on GPUs, and stores what they measure.',
        license: { name: 'MIT', identifier: 'MIT' },
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: ({ schema, url }) => ({ schema: withEveryAnswer(schema), url }),
    transformObject: (document) =>
      'openapiObject' in document ? withNamedSchemas(withOptionalBodies(document.openapiObject)) : {},
  });
  await app.register(swaggerUi, { routePrefix: '/docs', theme: { title: 'Ergodic API' } });
}

export function openApiYaml(app: FastifyInstance): string {
  const heading = '# Generated from the schemas by `npm run references`.\n';
  return heading + stringify(app.swagger(), { aliasDuplicateObjects: false, lineWidth: 110 });
}
