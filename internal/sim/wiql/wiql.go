// Package wiql parses flat queries in the Work Item Query Language:
//
//	SELECT field, … FROM WorkItems [WHERE expression] [ORDER BY field [ASC|DESC], …] [ASOF 'time']
//
// NOT binds tighter than AND, and AND than OR. Which fields exist, and which
// operators suit them, is for the caller to judge.
package wiql

// Query is a parsed query.
type Query struct {
	Columns []string
	Where   Expression // nil when there is no WHERE
	Order   []Sort
	AsOf    string
}

// Sort is one key of ORDER BY.
type Sort struct {
	Field      string
	Descending bool
}

// Expression is an And, an Or, a Not or a Condition.
type Expression interface{ expression() }

// And holds if both sides do.
type And struct{ Left, Right Expression }

// Or holds if either side does.
type Or struct{ Left, Right Expression }

// Not holds if its operand does not. "a NOT IN (…)" is the Not of "a IN (…)".
type Not struct{ Operand Expression }

// Condition tests one field. Only In has more than one value.
type Condition struct {
	Field    string
	Operator string // = <> < > <= >= or one of the constants
	Values   []Value
}

// The operators that are words.
const (
	In            = "IN"
	Under         = "UNDER"
	Contains      = "CONTAINS"
	ContainsWords = "CONTAINS WORDS"
)

// Value is a literal, or a macro such as @today - 7.
type Value struct {
	Text   string // a literal, unquoted
	Macro  string // in lower case, with its @
	Offset int    // added to a macro
}

func (And) expression()       {}
func (Or) expression()        {}
func (Not) expression()       {}
func (Condition) expression() {}
