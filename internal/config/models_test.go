package config

import (
	"strings"
	"testing"
	"time"
)

const modelsFile = `
models:
  small:
  local: {url: 'http://local/v1/', name: coder, maxOutputTokens: 4096, timeout: 10m}
  default: {url: 'https://main/v1', name: big, api: Responses, price: {input: 2.50, output: 10}}
  other: {url: 'https://other/v1', keyEnv: OTHER_KEY}
phases:
  triage: other, small
  planning: [local, local]
repositories:
  - name: Private
    models:
      default: {url: 'https://private/v1', price: {output: 1}}
      other: {url: 'https://elsewhere/v1'}
      extra: {keyEnv: EXTRA_KEY}
`

func calls(models []Model) string {
	var all []string
	for _, m := range models {
		all = append(all, m.Name+" "+m.URL+" "+m.Key)
	}
	return strings.Join(all, "|")
}

func TestModels(t *testing.T) {
	s := load(t, modelsFile, vars{envModelKey: "main-key", "OTHER_KEY": "other-key", "EXTRA_KEY": "extra-key"})
	same(t, "models", s.Models, []Model{
		{"default", "big", "https://main/v1", "main-key", envModelKey, "responses", 0, defaultTimeout, &Price{2.5, 10}},
		{"small", "small", "https://main/v1", "main-key", envModelKey, "responses", 0, defaultTimeout, nil},
		{"local", "coder", "http://local/v1", "", "", "", 4096, 10 * time.Minute, nil},
		{"other", "other", "https://other/v1", "other-key", "OTHER_KEY", "", 0, defaultTimeout, nil},
	})
	for phase, want := range map[string]string{
		"triage": "other small default local", "planning": "local default small other", "implementation": "default small local other",
	} {
		var got []string
		for _, m := range s.Served()[0].ModelsFor(phase) {
			got = append(got, m.Entry)
		}
		same(t, phase, strings.Join(got, " "), want)
	}
	private := s.Served()[1]
	same(t, "no key follows an overridden URL", calls(private.Models),
		"big https://private/v1 |small https://private/v1 |coder http://local/v1 |other https://elsewhere/v1 |extra https://private/v1 extra-key")
	same(t, "price", private.Models[0].Price, &Price{2.5, 1})
	same(t, "secrets", s.Secrets(), []string{"extra-key", "main-key", "other-key"})
}

func TestTheEnvironmentOverlaysTheDefaultModel(t *testing.T) {
	const file = "models: {default: {url: 'https://file/v1', name: file, keyEnv: FILE_KEY}}"
	for _, tc := range []struct {
		file string
		env  vars
		want string
	}{
		{"phases: {triage: default}", vars{envModelKey: "unused"}, ""},
		{"", vars{envModelURL: "http://env/v1/", envModel: "env", envModelKey: "$(key)"}, "env http://env/v1 "},
		{file, vars{"FILE_KEY": "f", envModel: "env"}, "env https://file/v1 f"},
		{file, vars{"FILE_KEY": "f", envModelKey: "e"}, "file https://file/v1 e"},
		{file, vars{"FILE_KEY": "f", envModelURL: "http://env/v1"}, "file http://env/v1 "},
		{"models: {default: {keyEnv: K}}", vars{"K": "k", envModelURL: "http://env/v1", envModel: "env"}, "env http://env/v1 k"},
	} {
		same(t, tc.file, calls(load(t, tc.file, tc.env).Models), tc.want)
	}
	for want, env := range map[string]vars{
		"set DEVAGENT_MODEL or":             {envModelURL: "http://env/v1"},
		"set DEVAGENT_MODEL_URL or":         {envModel: "env"},
		"DEVAGENT_MODEL_URL is not an http": {envModelURL: "localhost:8080", envModel: "env"},
	} {
		_, err := Load(FileName, nil, env.get)
		wantUsage(t, err, want)
	}
}
