package sim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	maxTagLength      = 400
	maxTagsPerItem    = 100
	maxTagDefinitions = 150_000
	// unusedTagLifetime is how long a definition outlives its last use.
	unusedTagLifetime = 3 * 24 * time.Hour
)

type tagDefinition struct {
	name     string // in the letter case of its first use
	lastUsed time.Time
}

func splitTags(text string) []string {
	tags := each(strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == ',' }), strings.TrimSpace)
	return filter(tags, func(tag string) bool { return tag != "" })
}

// tidyTags sorts tags, drops repeats and takes the letter case already defined.
func (s *Server) tidyTags(text string) string {
	tags := each(splitTags(text), func(tag string) string {
		if defined, ok := s.tags[strings.ToLower(tag)]; ok {
			return defined.name
		}
		return tag
	})
	slices.SortStableFunc(tags, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return strings.Join(slices.CompactFunc(tags, strings.EqualFold), "; ")
}

func (r *revision) tags() []string { return splitTags(r.text(fieldTags)) }

func (e *edit) checkTags(who *identity) error {
	s, tags := e.server, e.next.tags()
	if len(tags) > maxTagsPerItem {
		return failf(http.StatusBadRequest, "WorkItemTagLimitExceededException",
			"TF401243: Failed to save work item because too many new tags were added to the work item. The limit is %d.", maxTagsPerItem)
	}
	for _, tag := range tags {
		switch {
		case length(tag) > maxTagLength:
			return failf(http.StatusBadRequest, "InvalidTagNameException", "A tag name must not be longer than %d characters.", maxTagLength)
		case s.isTagDefined(tag):
		case !who.may(CreateTagDefinition):
			return failf(http.StatusForbidden, "WorkItemUnauthorizedAccessException", "TF401289: The current user does not have permissions to create tags.")
		case len(s.tags) >= maxTagDefinitions:
			return failf(http.StatusBadRequest, "TagDefinitionLimitExceededException", "The organization has reached its limit of %d tags.", maxTagDefinitions)
		}
	}
	return nil
}

func (s *Server) isTagDefined(tag string) bool {
	defined, ok := s.tags[strings.ToLower(tag)]
	return ok && (s.clock.now().Sub(defined.lastUsed) < unusedTagLifetime ||
		slices.ContainsFunc(s.items, func(item *workItem) bool { return hasFold(item.latest().tags(), tag) }))
}

func (s *Server) useTags(at time.Time, revisions ...*revision) {
	for _, r := range revisions {
		for _, tag := range r.tags() {
			s.tags[strings.ToLower(tag)] = tagDefinition{tag, at}
		}
	}
}
