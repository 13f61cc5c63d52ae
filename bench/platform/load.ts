/** Submits jobs, each with an idempotency key. It uses node:http, since fetch would take much of a core. */
import { randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from './service.js';

export class Load {
  /** Of the accepted submissions, in milliseconds. */
  readonly latencies: number[] = [];
  readonly errors: string[] = [];
  private readonly agent = new Agent({ keepAlive: true });
  private sent = 0;

  constructor(
    private readonly service: Service,
    private readonly jobAt: (index: number) => object,
  ) {}

  /** By the clock, whether or not earlier ones have been answered. Latency counts from when each was due. */
  async atRate(perSecond: number, seconds: number): Promise<void> {
    const began = performance.now();
    const answers = [];
    for (let index = 0; index < perSecond * seconds; index++) {
      const due = began + (1000 * index) / perSecond;
      while (performance.now() < due) await sleep(due - performance.now());
      answers.push(this.submit(due));
    }
    await Promise.all(answers);
    this.agent.destroy();
  }

  /** Each client sends its next as soon as it has an answer. */
  async flatOut(clients: number, seconds: number): Promise<void> {
    const end = performance.now() + 1000 * seconds;
    const client = async () => {
      while (performance.now() < end) await this.submit(performance.now());
    };
    await Promise.all(Array.from({ length: clients }, client));
    this.agent.destroy();
  }

  private async submit(since: number): Promise<void> {
    const { url, token } = this.service;
    const headers = { authorization: `Bearer ${token}`, 'idempotency-key': randomUUID() };
    const outcome = await new Promise<string>((resolve) => {
      request(`${url}/v1/jobs`, { method: 'POST', headers, agent: this.agent }, (response) => {
        response.resume().on('close', () => resolve(`${response.statusCode}`));
      })
        .on('error', ({ message }) => resolve(message))
        .end(JSON.stringify(this.jobAt(this.sent++)));
    });
    if (outcome === '201') this.latencies.push(performance.now() - since);
    else this.errors.push(outcome);
  }
}
