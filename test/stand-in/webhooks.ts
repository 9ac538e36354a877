import { createHmac, randomUUID } from "node:crypto";

export interface Delivery {
  /** Above 2^53, as GitHub's now are. */
  id: bigint;
  guid: string;
  event: string;
  payload: Record<string, unknown>;
  redelivery: boolean;
  deliveredAt: string;
  /** 0 when the App could not be reached. */
  status: number;
  milliseconds: number;
}

export interface Post {
  url: string;
  body: string;
  headers: Record<string, string>;
}

export type Answer = Pick<Delivery, "status" | "milliseconds">;

export async function timedPost({ url, body, headers }: Post): Promise<Answer> {
  const started = performance.now();
  const status = await fetch(url, { method: "POST", body, headers, signal: AbortSignal.timeout(10_000) })
    .then((response) => response.arrayBuffer().then(() => response.status))
    .catch(() => 0);
  return { status, milliseconds: performance.now() - started };
}

/** Sends signed deliveries, once each, and keeps their log. */
export class Webhooks {
  /** Where the App listens. While it is unset, every delivery fails. */
  url: string | undefined;
  readonly deliveries: Delivery[] = [];
  inFlight = 0;
  post = timedPost;
  private lastId = 2n ** 61n;

  constructor(private readonly secret: string) {}

  async send(event: string, payload: Record<string, unknown>, earlier?: Delivery) {
    const guid = earlier?.guid ?? randomUUID();
    const body = JSON.stringify(payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    this.inFlight++;
    const answer = this.url ? await this.post({ url: this.url, body, headers }) : { status: 0, milliseconds: 0 };
    this.inFlight--;
    const delivery: Delivery = {
      id: ++this.lastId,
      guid,
      event,
      payload,
      redelivery: earlier !== undefined,
      deliveredAt: new Date().toISOString(),
      ...answer,
    };
    this.deliveries.push(delivery);
    return delivery;
  }

  resend(delivery: Delivery) {
    return this.send(delivery.event, delivery.payload, delivery);
  }
}
