package retrieval

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"slices"
)

const (
	// saturation and lengthWeight are BM25's k1 and b, at their usual values.
	saturation   = 1.2
	lengthWeight = 0.75
	// pathWeight is what a term in the path adds; no count in the text adds more than saturation+1.
	pathWeight = 2.0
)

// Result is a file and its score. Scores compare only within one ranking.
type Result struct {
	Path  string
	Score float64
}

// document is what a ranking remembers of a file.
type document struct {
	path           string
	inText, inPath []int32 // by term
	length         int
}

// Rank returns up to limit files that share terms with query, best first. It
// scores by BM25 over split identifiers, with a boost for terms in the path.
func Rank(ctx context.Context, fsys fs.FS, query string, limit int) ([]Result, error) {
	terms := newVocabulary(query)
	if len(terms) == 0 || limit <= 0 {
		return nil, nil
	}
	documents, err := scan(ctx, fsys, func(path, text string) (document, bool) {
		d := document{path: path}
		d.inText, d.length = terms.count(text)
		d.inPath, _ = terms.count(path)
		return d, true
	})
	if err != nil {
		return nil, err
	}
	weights, average := termWeights(documents, len(terms)), averageLength(documents)
	var results []Result
	for _, d := range documents {
		if score := d.score(weights, average); score > 0 {
			results = append(results, Result{d.path, score})
		}
	}
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Path, b.Path))
	})
	return results[:min(limit, len(results))], nil
}

// termWeights returns each term's inverse document frequency.
func termWeights(documents []document, terms int) []float64 {
	weights := make([]float64, terms)
	for term := range weights {
		holders := 0.0
		for _, d := range documents {
			if d.inText[term] > 0 || d.inPath[term] > 0 {
				holders++
			}
		}
		weights[term] = math.Log(1 + (float64(len(documents))-holders+0.5)/(holders+0.5))
	}
	return weights
}

func averageLength(documents []document) float64 {
	total := 0
	for _, d := range documents {
		total += d.length
	}
	return float64(max(total, 1)) / float64(max(len(documents), 1))
}

func (d document) score(weights []float64, averageLength float64) float64 {
	damping := saturation * (1 - lengthWeight + lengthWeight*float64(d.length)/averageLength)
	score := 0.0
	for term, weight := range weights {
		count := float64(d.inText[term])
		score += weight * count * (saturation + 1) / (count + damping)
		if d.inPath[term] > 0 {
			score += weight * pathWeight
		}
	}
	return score
}
