import { diffLimits, type SuppliedDiff } from '#contract/operations/review';
import { changeRecord, FencedRecord } from '#engine/records';
import type { RecordStore } from '#store/port';

interface Place {
  identifier: string;
  slot: number;
}

interface Slot {
  identifier: string;
  diff: SuppliedDiff;
  /** How often the project's clock had jumped. Times compare only between two jumps. */
  jumps?: number;
}

/**
 * The latest diff of a project's issues, in the store's records, where every gateway reads them. There is a fixed
 * number of slots, which are only ever overwritten, so no crash can leave a diff behind that nothing counts.
 */
export class DiffShelf {
  constructor(
    private readonly records: RecordStore,
    private readonly project: string,
    private readonly slots: number = diffLimits.kept,
  ) {}

  async read(identifier: string): Promise<SuppliedDiff | null> {
    const place = (await this.places()).find((one) => one.identifier === identifier);
    const slot = place && (await FencedRecord.read<Slot>(this.records, this.keyOf(place))).value;
    // A slot is given away before it is written.
    return slot?.identifier === identifier ? slot.diff : null;
  }

  /** Those that may have to make room, oldest first. None while a slot is free. */
  async crowd(): Promise<string[]> {
    const places = await this.places();
    return places.length < this.slots ? [] : places.map(({ identifier }) => identifier);
  }

  /** False if that handover, or a later one, has a diff already. On a full shelf `spare` goes, or else the oldest. */
  async keep(identifier: string, diff: SuppliedDiff, spare?: string, jumps = 0): Promise<boolean> {
    const places = await changeRecord<Place[], Place[]>(this.records, this.keyOf(), (places = []) => {
      const placeOf = (wanted?: string): Place | undefined => places.find((one) => one.identifier === wanted);
      const taken = placeOf(identifier) ?? (places.length < this.slots ? undefined : (placeOf(spare) ?? places[0]));
      return [...places.filter((one) => one !== taken), { identifier, slot: taken?.slot ?? places.length }];
    });
    const kept = await changeRecord<Slot, Slot>(this.records, this.keyOf(places.at(-1)), (slot) =>
      slot?.identifier === identifier && outranks(slot, diff, jumps) ? slot : { identifier, diff, jumps },
    );
    return kept.diff === diff;
  }

  /** Oldest first. */
  private async places(): Promise<Place[]> {
    return (await FencedRecord.read<Place[]>(this.records, this.keyOf())).value ?? [];
  }

  private keyOf(place?: Place): string {
    return `diffs-${this.project}-${place?.slot ?? 'places'}`;
  }
}

function outranks({ diff: kept, jumps: keptJumps = 0 }: Slot, sent: SuppliedDiff, jumps: number): boolean {
  if (keptJumps !== jumps) return keptJumps > jumps;
  return kept.handedOverAt === sent.handedOverAt ? kept.commit === sent.commit : kept.handedOverAt > sent.handedOverAt;
}
