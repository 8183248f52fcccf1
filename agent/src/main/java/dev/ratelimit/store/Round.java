package dev.ratelimit.store;

import dev.ratelimit.log.Log;
import dev.ratelimit.store.backend.Swap;
import dev.ratelimit.store.record.Format;
import dev.ratelimit.store.record.Moment;
import dev.ratelimit.store.record.QuotaRecord;
import dev.ratelimit.store.record.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * All that goes to the store in one trip. It is worked out on the records as this JVM last saw
 * them, and counts only if they have not changed since.
 */
final class Round {
  /** Keeps a trip short, and with it the time for which a directory is locked. */
  private static final int MOST_ACCOUNTS = 64;

  private final Map<Account, Report> reports = new LinkedHashMap<>();
  private final List<Flight> flights = new ArrayList<>();
  private final Map<String, Page> pages = new LinkedHashMap<>();
  private final List<Answer> answers = new ArrayList<>();
  private final SplittableRandom random;
  private boolean leftOver;

  Round(SplittableRandom random) {
    this.random = random;
  }

  boolean isFull() {
    return reports.size() >= MOST_ACCOUNTS;
  }

  void add(Account account, long now) {
    if (!reports.containsKey(account)) {
      reports.put(account, account.report(now, random.nextLong()));
    }
  }

  void add(Flight flight) {
    flights.add(flight);
  }

  void noteLeftOver(boolean any) {
    leftOver = any;
  }

  /** Whether there was more to report than it had room for. */
  boolean hasLeftOver() {
    return leftOver;
  }

  Collection<Account> accounts() {
    return reports.keySet();
  }

  List<Answer> answers() {
    return answers;
  }

  /** Enters the reports in the records, decides each call in turn, and returns the result. */
  List<Swap> decide(Moment now) throws IOException {
    Map<Account, QuotaRecord.Seat> seats = new HashMap<>();
    for (Map.Entry<Account, Report> entry : reports.entrySet()) {
      Account account = entry.getKey();
      QuotaRecord record = pageOf(account, now).record;
      seats.put(account, record.hear(entry.getValue(), account.lineage != record.lineage()));
    }
    for (Flight flight : flights) {
      QuotaRecord.Seat[] own = new QuotaRecord.Seat[flight.accounts.length];
      for (int i = 0; i < own.length; i++) {
        own[i] = Objects.requireNonNull(seats.get(flight.accounts[i]));
      }
      answers.add(new Answer(flight, own));
    }
    List<Swap> swaps = new ArrayList<>();
    for (Map.Entry<String, Page> entry : pages.entrySet()) {
      Page page = entry.getValue();
      page.written = page.record.write(random.nextLong());
      swaps.add(new Swap(entry.getKey(), page.read, page.written));
    }
    return swaps;
  }

  /** Remembers the records as the store has them, in the order of the swaps. */
  void lost(List<byte @Nullable []> current) {
    int index = 0;
    for (Page page : pages.values()) {
      for (Account account : page.accounts) {
        account.record = current.get(index);
        account.recordIsFresh = true;
      }
      index++;
    }
  }

  /** Remembers the records as they were written. */
  void won() {
    for (Page page : pages.values()) {
      if (page.record.wasDamaged()) {
        Log.once("a record in the store was damaged, so its quota counts as used up for now");
      }
      for (Account account : page.accounts) {
        account.record = page.written;
        account.recordIsFresh = false;
        account.lineage = page.record.lineage();
      }
    }
  }

  private Page pageOf(Account account, Moment now) throws IOException {
    Page page = pages.get(account.key());
    if (page == null) {
      byte[] known = account.record;
      if (known != null && !account.recordIsFresh && Format.expiresAt(known) < now.nanos()) {
        known = null;
      }
      page = new Page(known, QuotaRecord.read(known, now, random.nextLong()));
      pages.put(account.key(), page);
    }
    page.accounts.add(account);
    return page;
  }

  /** One record. Just after a reload, two accounts may share it. */
  private static final class Page {
    final List<Account> accounts = new ArrayList<>(1);
    final byte @Nullable [] read;
    final QuotaRecord record;
    byte @Nullable [] written;

    Page(byte @Nullable [] read, QuotaRecord record) {
      this.read = read;
      this.record = record;
    }
  }
}
