package dev.ratelimit.headers;

import java.util.Locale;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The values of one response's known headers. Repeated lines become one list, as in HTTP. */
final class Fields implements BiConsumer<String, String> {
  /** No real value is near this long, and a longer one could make reading it slow. */
  private static final int LONGEST_VALUE = 4096;

  private final @Nullable String[] values = new String[Dialects.INDEX.size()];
  private long dialects;

  @Override
  public void accept(String name, String value) {
    Header header = Dialects.INDEX.named(name);
    if (header != null) {
      add(header, value);
      return;
    }
    Header family = Dialects.INDEX.familyOf(name);
    if (family != null) {
      // The rest of the header's name names the quota, so it heads the item.
      add(family, name.substring(family.name.length()).toLowerCase(Locale.ROOT) + ";" + value);
    }
  }

  private void add(Header header, String value) {
    String earlier = values[header.slot];
    String all = earlier == null ? value : earlier + "," + value;
    if (all.length() <= LONGEST_VALUE) {
      values[header.slot] = all;
      dialects |= header.dialects;
    }
  }

  @Nullable String get(@Nullable Header header) {
    return header == null ? null : values[header.slot];
  }

  /** A bit for each dialect of which a header was seen. */
  long dialects() {
    return dialects;
  }
}
