package spelling

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Clock reads a time of day such as 9:30, 21:30:05.2 or 9:30 PM, and moves one with a zone to UTC.
// The hours of a duration may pass 24.
func Clock(cell string) (time.Duration, bool) {
	const day = 24 * time.Hour
	cell = OneSpace(cell)
	sinceMidnight, zone, ok := cutTime(cell)
	if !ok || zone == "" {
		return sinceMidnight, ok
	}
	inUTC, ok := parseZonedClock(cell)
	return (inUTC + day) % day, ok && !strings.HasPrefix(zone, "-") // 9:00-10:00 is a span, not a zone.
}

// IsClock reports what Clock reads.
func IsClock(cell string) bool {
	_, ok := Clock(cell)
	return ok
}

// FormatClock writes a time since midnight as Clock reads it.
func FormatClock(sinceMidnight time.Duration) string {
	withinHour := time.Time{}.Add(sinceMidnight % time.Hour)
	return fmt.Sprintf("%02d:%s", sinceMidnight/time.Hour, withinHour.Format("04:05.999999999"))
}

// cutTime reads hours and minutes, then any seconds and any AM or PM.
func cutTime(text string) (sinceMidnight time.Duration, rest string, ok bool) {
	const mostHourDigits = 4
	n := leadingDigits(text)
	if n < 1 || n > mostHourDigits {
		return 0, "", false
	}
	hours, _ := strconv.Atoi(text[:n])
	minutes, rest, hasMinutes := cutSexagesimal(text[n:])
	seconds, rest, hasSeconds := cutSexagesimal(rest)
	sinceMidnight = time.Duration(minutes)*time.Minute + time.Duration(seconds)*time.Second
	if hasSeconds && strings.IndexAny(rest, ".,") == 0 {
		end := 1 + leadingDigits(rest[1:])
		fraction, _ := time.ParseDuration("0." + rest[1:end] + "s")
		sinceMidnight, rest = sinceMidnight+fraction, rest[end:]
	}

	rest = strings.TrimSpace(rest)
	half := strings.ToUpper(rest[:min(2, len(rest))])
	if half != "AM" && half != "PM" {
		return sinceMidnight + time.Duration(hours)*time.Hour, rest, hasMinutes
	}
	ok = hours <= 12
	hours %= 12
	if half == "PM" {
		hours += 12
	}
	return sinceMidnight + time.Duration(hours)*time.Hour, strings.TrimSpace(rest[2:]), ok
}

// cutSexagesimal reads a colon and two digits below 60.
func cutSexagesimal(text string) (value int, rest string, ok bool) {
	if !strings.HasPrefix(text, ":") || leadingDigits(text[1:]) != 2 || text[1] > '5' {
		return 0, text, false
	}
	value, _ = strconv.Atoi(text[1:3])
	return value, text[3:], true
}

// zoneHours has the offsets of the zones whose names mean one thing. CST and IST do not.
var zoneHours = map[string]time.Duration{
	"": 0, "Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
	"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

// parseZonedClock reads the time of a timestamp, and moves it from its zone to UTC.
func parseZonedClock(clock string) (time.Duration, bool) {
	sinceMidnight, zone, ok := cutTime(clock)
	if !ok || sinceMidnight > 24*time.Hour {
		return 0, false
	}
	if hours, known := zoneHours[zone]; known {
		return sinceMidnight - hours*time.Hour, true
	}
	// The offset may follow a name, as in UTC+02, or come before one, as in +0200 CEST.
	zone = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(zone, "UTC"), "GMT"))
	offset, _, _ := strings.Cut(zone, " ")
	if len(offset) == len("+2") {
		offset = offset[:1] + "0" + offset[1:]
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if len(layout) != len(offset) {
			continue
		}
		if at, err := time.Parse(layout, offset); err == nil {
			_, seconds := at.Zone()
			return sinceMidnight - time.Duration(seconds)*time.Second, true
		}
	}
	return 0, false
}
