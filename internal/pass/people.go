package pass

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"devagent/internal/azdo"
	"devagent/internal/conversation"
)

// people is who may do what, in each repository.
type people struct {
	repositories []conversation.Repository
	hidden       error // why someone who is allowed may be missing
}

// lazyPeople resolves the lists once, and only if some thread mentions us.
func (r *run) lazyPeople(ctx context.Context) func() (people, error) {
	return sync.OnceValues(func() (people, error) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		lists := peopleLists{run: r, resolved: map[string]azdo.People{}}
		var all people
		for _, repository := range r.Repositories {
			served := conversation.Repository{
				Name:       repository.Name,
				Requesters: lists.ids(ctx, repository.Requesters),
				Accepters:  lists.ids(ctx, repository.Accepters),
				AcceptOwn:  repository.AcceptOwn,
			}
			for _, path := range repository.AreaPaths {
				served.AreaPaths = append(served.AreaPaths, r.Client.FullAreaPath(path))
			}
			all.repositories = append(all.repositories, served)
		}
		all.hidden = lists.hidden
		return all, lists.err
	})
}

// peopleLists resolves each distinct list once, and keeps the first error.
type peopleLists struct {
	*run
	resolved    map[string]azdo.People
	hidden, err error
}

func (l *peopleLists) ids(ctx context.Context, entries []string) map[string]bool {
	key := strings.Join(entries, "\n")
	list, known := l.resolved[key]
	if !known && l.err == nil {
		list, l.err = l.Client.People(ctx, entries)
		l.resolved[key], l.hidden = list, cmp.Or(l.hidden, list.Hidden)
		if len(list.Unknown) > 0 && l.err == nil {
			l.warn("people", "no person, team or single group is called %s; correct that under people in .devagent.yml", strings.Join(list.Unknown, " or "))
		}
	}
	return list.IDs
}
