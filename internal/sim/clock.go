package sim

import "time"

// clock keeps time to the millisecond, as the service does, and gives each
// change a moment of its own, so that times order like ids.
type clock struct {
	read    func() time.Time
	reading time.Time // the latest from read
	issued  time.Time // the latest from tick
}

// now is never before the latest change, unless the clock was set back.
func (c *clock) now() time.Time {
	reading := c.read().UTC().Truncate(time.Millisecond)
	if reading.Before(c.reading) {
		c.issued = time.Time{}
	}
	c.reading = reading
	if reading.Before(c.issued) {
		return c.issued
	}
	return reading
}

// tick returns the time of a change.
func (c *clock) tick() time.Time {
	now := c.now()
	if !now.After(c.issued) {
		now = now.Add(time.Millisecond)
	}
	c.issued = now
	return now
}
