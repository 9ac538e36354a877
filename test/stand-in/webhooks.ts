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

/** Sends signed deliveries, once each, and keeps their log. */
export class Webhooks {
  /** Where the App listens. While it is unset, every delivery fails. */
  url: string | undefined;
  readonly deliveries: Delivery[] = [];
  inFlight = 0;
  private lastId = 2n ** 61n;

  constructor(private readonly secret: string) {}

  async send(event: string, payload: Record<string, unknown>, earlier?: Delivery) {
    const guid = earlier?.guid ?? randomUUID();
    const body = JSON.stringify(payload);
    const started = performance.now();
    this.inFlight++;
    const status = await this.post(body, {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    });
    this.inFlight--;
    const delivery: Delivery = {
      id: ++this.lastId,
      guid,
      event,
      payload,
      redelivery: earlier !== undefined,
      deliveredAt: new Date().toISOString(),
      status,
      milliseconds: performance.now() - started,
    };
    this.deliveries.push(delivery);
    return delivery;
  }

  resend(delivery: Delivery) {
    return this.send(delivery.event, delivery.payload, delivery);
  }

  private async post(body: string, headers: Record<string, string>) {
    if (!this.url) return 0;
    try {
      const response = await fetch(this.url, { method: "POST", body, headers, signal: AbortSignal.timeout(10_000) });
      await response.arrayBuffer();
      return response.status;
    } catch {
      return 0;
    }
  }
}
