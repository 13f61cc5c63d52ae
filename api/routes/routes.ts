import type { FastifyPluginCallbackTypebox } from '@fastify/type-provider-typebox';
import { refuseStrayQuery } from '../requests.js';

type App = Parameters<FastifyPluginCallbackTypebox>[0];

/** The routes of one resource, as a plugin whose handlers take their types from the schemas. */
export function routes(tag: string, add: (app: App) => void): FastifyPluginCallbackTypebox {
  return (app, _options, done) => {
    app.addHook('onRoute', (route) => {
      route.schema = { tags: [tag], ...route.schema };
    });
    app.addHook('preValidation', refuseStrayQuery);
    try {
      add(app);
    } catch (error) {
      // Thrown on, a bad setting would end the process with a stack.
      done(error as Error);
      return;
    }
    done();
  };
}
