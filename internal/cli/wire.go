package cli

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"devagent/internal/azdo"
	"devagent/internal/config"
	"devagent/internal/conversation"
	"devagent/internal/generate"
	"devagent/internal/guard"
	"devagent/internal/journal"
	"devagent/internal/model"
	"devagent/internal/pass"
	"devagent/internal/transport"
)

const connectTimeout = 2 * time.Minute

func connect(ctx context.Context, settings config.Settings, policy guard.Policy, onWrite func(context.Context, transport.Sent)) (*azdo.Client, *http.Client, error) {
	organization, err := url.Parse(settings.Organization)
	if err != nil {
		return nil, nil, err
	}
	authorization := "Basic " + base64.StdEncoding.EncodeToString([]byte(":"+settings.Token))
	if settings.TokenIsBearer {
		authorization = "Bearer " + settings.Token
	}
	signed := transport.New(transport.Options{Organization: organization, Authorization: authorization, OnWrite: onWrite})
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	client, err := azdo.Connect(ctx, azdo.Options{
		Organization: organization, Project: settings.Project, HTTP: signed, Guard: policy, UserAgent: "devagent/" + Version,
	})
	return client, signed, err
}

func (w wiring) pass(ctx context.Context) (pass.Pass, error) {
	settings := w.settings
	client, signed, err := connect(ctx, settings, guard.Policy{DryRun: w.dryRun}, w.recordWrite)
	if err != nil {
		return pass.Pass{}, err
	}
	wired := pass.Pass{
		Client: client, HTTP: signed, Job: w.job,
		Agent: conversation.Agent(settings.Agent), Scope: azdo.Scope(settings.Scope),
		Lease: settings.Lease, MaxItems: settings.Limits.Items, Parallel: settings.Limits.Parallel,
		Journal: w.journal, Redactor: w.redactor, Now: time.Now,
	}
	for _, served := range settings.Served() {
		wired.Repositories = append(wired.Repositories, pass.Repository{
			Name: served.Name, AreaPaths: served.AreaPaths,
			Requesters: served.People.Request, Accepters: served.People.Accept, AcceptOwn: served.People.AcceptOwn,
			Target: served.Branches.Target, Protected: served.Branches.Protected,
			Rules: served.Rules(), Generator: w.generator(served, client),
		})
	}
	wired.Repositories[0].Checkout = w.checkout
	return wired, nil
}

func (w wiring) generator(served config.Repository, items generate.WorkItems) *generate.Generator {
	clients := func(phase string) []*model.Client {
		var ordered []*model.Client
		for _, m := range served.ModelsFor(phase) {
			ordered = append(ordered, model.New(model.Endpoint{
				Name: m.Name, URL: m.URL, Key: m.Key, KeyEnv: m.KeyEnv, API: m.API,
				MaxOutputTokens: m.MaxOutputTokens, Timeout: m.Timeout, Price: (*model.Price)(m.Price),
			}))
		}
		return ordered
	}
	generator := &generate.Generator{
		Triage: clients("triage"), Planning: clients("planning"), Implementation: clients("implementation"),
		WorkItems: items, Rules: served.Rules(), Redactor: w.redactor,
		MaxLookups: served.Limits.Lookups, MaxTokens: served.Limits.Tokens,
	}
	if len(generator.Planning) == 0 {
		return nil
	}
	return generator
}

func (w wiring) recordWrite(ctx context.Context, sent transport.Sent) {
	w.journal.Record(journal.Entry{
		Level: journal.Detail, Item: journal.ItemOf(ctx), Step: "write", Message: fmt.Sprintf("%s: status %d", sent.Write.Action, sent.Status),
		Facts: map[string]any{"status": sent.Status, "activityId": sent.ActivityID},
	})
}
