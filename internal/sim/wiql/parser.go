package wiql

import (
	"fmt"
	"strconv"
	"strings"
)

// Parse reads a query, or says where it stops making sense.
func Parse(text string) (Query, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return Query{}, err
	}
	p := &parser{tokens: tokens}
	query := p.query()
	return query, p.err
}

// parser keeps its first error and accepts nothing after it, so every loop ends.
type parser struct {
	tokens []token
	err    error
}

func (p *parser) fail(expected string) {
	if p.err == nil {
		p.err = fmt.Errorf("expecting %s at «%s»", expected, p.tokens[0].text)
	}
}

// take consumes the next token if it is of the given kind.
func (p *parser) take(kind tokenKind) (string, bool) {
	next := p.tokens[0]
	if p.err != nil || next.kind != kind {
		return "", false
	}
	p.tokens = p.tokens[1:]
	return next.text, true
}

// accept consumes the next token if it is the given keyword or symbol.
func (p *parser) accept(text string) bool {
	next := p.tokens[0]
	if next.kind != wordToken && next.kind != symbolToken || !strings.EqualFold(next.text, text) {
		return false
	}
	_, ok := p.take(next.kind)
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(text)
	}
}

func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) query() Query {
	var q Query
	p.expect("SELECT")
	q.Columns = commaList(p, p.field)
	p.expect("FROM")
	p.expect("WorkItems")
	if p.accept("WHERE") {
		q.Where = p.or()
	}
	if p.accept("ORDER") {
		p.expect("BY")
		q.Order = commaList(p, p.sort)
	}
	if p.accept("ASOF") {
		if q.AsOf, _ = p.take(stringToken); q.AsOf == "" {
			p.fail("a date")
		}
	}
	if p.tokens[0].kind != endToken {
		p.fail("the end of the query")
	}
	return q
}

func (p *parser) field() string {
	name, ok := p.take(fieldToken)
	if !ok {
		name, ok = p.take(wordToken)
	}
	if !ok {
		p.fail("a field name")
	}
	return name
}

func (p *parser) sort() Sort {
	field := p.field()
	return Sort{Field: field, Descending: !p.accept("ASC") && p.accept("DESC")}
}

func (p *parser) or() Expression {
	left := p.and()
	for p.accept("OR") {
		left = Or{left, p.and()}
	}
	return left
}

func (p *parser) and() Expression {
	left := p.unary()
	for p.accept("AND") {
		left = And{left, p.unary()}
	}
	return left
}

func (p *parser) unary() Expression {
	switch {
	case p.accept("NOT"):
		return Not{p.unary()}
	case p.accept("("):
		inner := p.or()
		p.expect(")")
		return inner
	}
	field := p.field()
	if p.accept("NOT") {
		return Not{p.wordCondition(field)}
	}
	for _, symbol := range []string{"=", "<>", "!=", "<", ">", "<=", ">="} {
		if p.accept(symbol) {
			return Condition{field, strings.Replace(symbol, "!=", "<>", 1), []Value{p.value()}}
		}
	}
	return p.wordCondition(field)
}

func (p *parser) wordCondition(field string) Condition {
	operator := Contains
	switch {
	case p.accept(In):
		p.expect("(")
		values := commaList(p, p.value)
		p.expect(")")
		return Condition{field, In, values}
	case p.accept(Under):
		operator = Under
	case !p.accept(Contains):
		p.fail("a comparison operator")
	case p.accept("WORDS"):
		operator = ContainsWords
	}
	return Condition{field, operator, []Value{p.value()}}
}

func (p *parser) value() Value {
	if text, ok := p.take(stringToken); ok {
		return Value{Text: text}
	}
	macro, ok := p.take(macroToken)
	if !ok {
		return Value{Text: p.number()}
	}
	value := Value{Macro: strings.ToLower(macro)}
	if next := p.tokens[0]; p.accept("+") || next == (token{symbolToken, "-"}) {
		var err error
		if value.Offset, err = strconv.Atoi(p.number()); err != nil {
			p.fail("a whole number")
		}
	}
	return value
}

func (p *parser) number() string {
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	digits, ok := p.take(numberToken)
	if !ok {
		p.fail("a value")
	}
	return sign + digits
}
