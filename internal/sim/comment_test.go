package sim_test

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"devagent/internal/sim"
)

func (w *world) comment(item, text string) response {
	w.t.Helper()
	return w.call("developer", "POST", item+"/comments", object{"text": text})
}

func TestCommentsPageInOrderThoughTheClockStandsStill(t *testing.T) {
	t.Parallel()
	w := start(t, sim.Switches{})
	item := w.newTask()
	var lastID int
	var lastTime time.Time
	for i := 1; i <= 201; i++ {
		r := w.comment(item, strconv.Itoa(i)).has()
		id, at := must(strconv.Atoi(r.at("id"))), must(time.Parse(time.RFC3339, r.at("createdDate")))
		if id <= lastID || !at.After(lastTime) {
			t.Fatalf("comment %d at %v follows %d at %v", id, at, lastID, lastTime)
		}
		lastID, lastTime = id, at
	}
	first := w.get(item+"/comments?order=asc&$top=500").has("totalCount", 201, "count", 200, "comments/0/text", 1)
	w.get(strings.TrimPrefix(first.at("nextPage"), w.URL)).has("comments/*/text", "[201]", "continuationToken", absent)

	newest := w.get(item+"/comments?$top=2").has("comments/*/text", "[201 200]")
	w.comment(item, "between pages").has()
	w.get(item+"/comments?$top=2&continuationToken="+url.QueryEscape(newest.at("continuationToken"))).has("comments/*/text", "[199 198]")
	w.get(item+"/comments?continuationToken=forged").refused(400, "continuationToken")
}

func TestEditingAndDeletingAComment(t *testing.T) {
	bothWays(t, sim.Switches{CommentEditsKeepRev: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item := w.newTask()
		posted := w.comment(item, "first").has("version", 1, "renderedText", "first")
		comment := item + "/comments/" + posted.at("id")
		w.get(comment).has("renderedText", "", "isDeleted", absent, "format", "html")
		w.get(item).has("rev", 2, history[1:], "first")

		w.call("developer", "PATCH", comment, object{"text": "second"}).has("version", 2, "createdDate", posted.at("createdDate"))
		w.call("developer", "DELETE", comment, nil).has()
		w.get(item).has("rev", pick(on, 2, 4), "fields/System.CommentCount", 0)
		w.get(item+"/comments").has("comments/#", 0)
		w.get(item+"/comments?includeDeleted=true").has("comments/0/isDeleted", true, "comments/0/version", 3, "comments/0/text", "")
		w.get(comment+"/versions").has("value/*/text", "[first second ]")
		w.get(comment+"/versions/2").has("text", "second")
		w.call("developer", "PATCH", comment, object{"text": "third"}).refused(404, "CommentNotFoundException")
		w.comment(item, " ").refused(400, "empty")
		w.comment(item, strings.Repeat("x", 1<<20+1)).refused(400, "longer")
	})
}

func TestChangingAnothersComment(t *testing.T) {
	bothWays(t, sim.Switches{OnlyAuthorsChangeComments: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item := w.newTask()
		comment := item + "/comments/" + w.comment(item, "mine").at("id")
		w.call("reviewer", "PATCH", comment, object{"text": "theirs"}).refusedIf(on, 403, "author")
		w.get(comment).has("createdBy/displayName", "Developer", "modifiedBy/displayName", pick(on, "Developer", "Reviewer"))
	})
}

func TestCommentMovesChangedDate(t *testing.T) {
	bothWays(t, sim.Switches{CommentsKeepChangedDate: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item := w.newTask()
		w.wait(time.Hour)
		w.comment(item, "hello").has()
		w.get(item).has("fields/System.ChangedDate", pick(on, "2026-03-04T12:00:00Z", "2026-03-04T13:00:00Z"))
	})
}

func TestHistoryIsAComment(t *testing.T) {
	bothWays(t, sim.Switches{HistoryIgnoresMentions: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item, reviewer := w.newTask(), w.IdentityID("reviewer")
		text := `<a href="#" data-vss-mention="version:2.0,` + strings.ToUpper(reviewer) + `">@Reviewer</a>`
		saved := w.patch(item, add(history, text), add(tags, "a")).has("rev", 2, history[1:], text)
		w.get(item+"/comments/"+saved.at("commentVersionRef/commentId")).has("text", text, "mentions/0/targetId", pick(on, absent, reviewer))
		w.patch(item, add(tags, "b")).has(history[1:], absent, "commentVersionRef", absent)
	})
}

func TestForgedAuthor(t *testing.T) {
	bothWays(t, sim.Switches{ForgeryShowsAsAuthor: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item := w.newTask()
		w.call("outsider", "PATCH", item+"?bypassRules=true", []op{add(history, "accept"), add("/fields/System.ChangedBy", "Reviewer")}).has()
		w.get(item+"/comments").has("comments/0/createdBy/displayName", pick(on, "Reviewer", "Outsider"),
			"comments/0/createdOnBehalfOf/displayName", pick(on, "Outsider", "Reviewer"))
	})
}

func TestMarkdownIsForTheCloudOnly(t *testing.T) {
	bothWays(t, sim.Switches{OnPremises: true}, func(t *testing.T, switches sim.Switches, on bool) {
		w := start(t, switches)
		item, id := w.newTask(), w.IdentityID("reviewer")
		posted := w.post(item+"/comments?format=markdown", object{"text": "**hi** @<" + id + ">"}).has("format", pick(on, absent, "markdown"))
		described := w.patch(item, add("/fields/System.Description", "a > b"), add("/multilineFieldsFormat/System.Description", "Markdown"))
		described.refusedIf(on, 400, "multilineFieldsFormat")
		if on {
			return
		}
		posted.has("mentions/0/targetId", id,
			"renderedText", `<p><strong>hi</strong> <a href="#" data-vss-mention="version:2.0,`+id+`">@Reviewer</a></p>`+"\n")
		described.has("fields/System.Description", "a > b", "multilineFieldsFormat/System.Description", "markdown")
		w.patch(item, add("/multilineFieldsFormat/System.History", "Markdown"), add(history, "> quoted")).has()
		w.get(item+"/comments").has("comments/0/format", "markdown", "comments/0/text", "> quoted")
	})
}

func TestSanitizer(t *testing.T) {
	t.Parallel()
	const same, picked = "", "@<ABCDEF01-2345-6789-abcd-ef0123456789>"
	for _, tc := range []struct {
		switches           sim.Switches
		format, text, want string
	}{
		{format: "html", text: `<div>@devagent&nbsp;it's "é" <s>old</s><br></div><pre><code>a &lt; 6` + "\r\n</code></pre>", want: same},
		{format: "html", text: `<a href="https://example.com/?a=1&amp;b=2">x</a><span style="display:none" data-x="1">y</span>`, want: same},
		{format: "html", text: "<details><summary>a</summary>b</details>", want: same},
		{format: "html", text: "a<!-- marker -->b @<user@example.com> <blink>c</blink>", want: "ab @ c"},
		{format: "html", text: `<script>x</script><a href="javascript:x()" onclick="x()">y</a>`, want: "<a>y</a>"},
		{format: "html", text: "a < 6 <<x>script>", want: "a &lt; 6 &lt;script&gt;"},
		{format: "markdown", text: "> a < 6 && b > 8 " + picked, want: same},
		{format: "markdown", text: "```\nList<T> x<!-- y -->\n```", want: "```\nList x\n```"},
		{sim.Switches{StripDetails: true}, "html", "<details><summary>a</summary>b</details>", "ab"},
		{sim.Switches{EncodeEntities: true}, "html", `<b>"é" &amp; 🎉</b>`, "<b>&quot;&#233;&quot; &amp; &#127881;</b>"},
		{sim.Switches{EncodeEntities: true}, "markdown", "> a & b " + picked, "&gt; a &amp; b " + picked},
	} {
		w := start(t, tc.switches)
		w.post(fmt.Sprint(w.newTask(), "/comments?format=", tc.format), object{"text": tc.text}).has("text", pick(tc.want == same, tc.text, tc.want))
	}
}
