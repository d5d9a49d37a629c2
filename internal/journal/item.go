package journal

import "context"

type itemKey struct{}

// ForItem marks all that is done under the returned context as work on one
// item, for entries that are recorded far from it.
func ForItem(ctx context.Context, id int) context.Context {
	return context.WithValue(ctx, itemKey{}, id)
}

// ItemOf returns the item that ctx works on, or zero.
func ItemOf(ctx context.Context) int {
	id, _ := ctx.Value(itemKey{}).(int)
	return id
}
