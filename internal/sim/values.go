package sim

import (
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// find returns the first value that matches, or nil.
func find[T any](values []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(values, matches); i >= 0 {
		return values[i]
	}
	return nil
}

// filter returns the values that match, in a new slice.
func filter[T any](values []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !matches(value) })
}

// numbered returns the value with an id counted from 1, or nil.
func numbered[T any](values []*T, id int) *T {
	if id < 1 || id > len(values) {
		return nil
	}
	return values[id-1]
}

// length counts UTF-16 units, as every limit of the service does.
func length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// truncate keeps at most limit UTF-16 units.
func truncate(text string, limit int) string {
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}

func capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
