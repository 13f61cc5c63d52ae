/** Reads server-sent events: https://html.spec.whatwg.org/multipage/server-sent-events.html */

export interface ServerSentEvent {
  id: string | undefined;
  event: string;
  data: string;
}

export async function* parseEventStream(body: AsyncIterable<Uint8Array>): AsyncGenerator<ServerSentEvent> {
  const decoder = new TextDecoder();
  let unfinished = '';
  let fields = new Map<string, string>();
  for await (const bytes of body) {
    const lines = (unfinished + decoder.decode(bytes, { stream: true })).split(/\r?\n/);
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      // The service writes each field of an event once, with its data on one line.
      const [, name, value] = /^(\w+): ?(.*)$/s.exec(line) ?? [];
      if (name !== undefined && value !== undefined) fields.set(name, value);
      if (line !== '') continue;
      const data = fields.get('data');
      if (data !== undefined) yield { id: fields.get('id'), event: fields.get('event') ?? 'message', data };
      fields = new Map();
    }
  }
}
