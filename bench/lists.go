package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

const listPage = 100

// listQuestion is a query of GET /links, and the links that it must give. first tells a search's exact hits.
type listQuestion struct {
	query        string
	takes, first func(*listed) bool
}

func listQuestions() (all []listQuestion) {
	where := func(query string, takes func(*listed) bool) listQuestion {
		return listQuestion{query: query, takes: func(l *listed) bool { return l.Status != "deleted" && !l.Archived && takes(l) }}
	}
	anyLink := func(*listed) bool { return true }
	tagged := func(tag string) func(*listed) bool {
		return func(l *listed) bool { return slices.Contains(l.Tags, tag) }
	}
	ofShop := func(l *listed) bool { return strings.HasPrefix(l.URL, "https://shop7.example.com/") }
	expiring := func(l *listed) bool { return l.Clicks > 0 }
	search := func(text string, first func(*listed) bool) listQuestion {
		q := where("q="+text+"&sort=relevance", func(l *listed) bool {
			return strings.Contains(strings.ToLower(l.Code+" "+l.URL+" "+l.Title+" "+l.ExternalID+" "+strings.Join(l.Tags, " ")), text)
		})
		q.first = first
		return q
	}
	for _, sort := range []string{"-created_at", "created_at", "-clicks", "clicks", "-code", "code"} {
		all = append(all, where("sort="+sort, anyLink))
	}
	for _, status := range strings.Fields("active scheduled paused expired used_up archived held blocked banned deleted") {
		all = append(all, listQuestion{query: "status=" + status, takes: func(l *listed) bool { return l.Status == status }})
	}
	poster := func(l *listed) bool { return l.Code == "first-poster" }
	order := func(l *listed) bool { return l.ExternalID == "order-10" }
	return append(all,
		where("dead=true", func(*listed) bool { return false }), where("expiring=true", expiring),
		where("code=first-poster", poster), where("external_id=order-10", order), where("host=shop7.example.com", ofShop),
		where("tag=launch", tagged("launch")), where("tag=common", tagged("common")),
		where("source=print", func(l *listed) bool { return l.Source == "print" }),
		where("tag=common&sort=-clicks", tagged("common")), where("host=shop7.example.com&sort=code", ofShop),
		where("expiring=true&sort=code", expiring), where("status=expired&sort=code", func(l *listed) bool { return l.Status == "expired" }),
		search("first-poster", poster), search("order-10", order), search("launch", tagged("launch")), search("shop7.example.com", ofShop),
		search("articles", nil), search("no-such-text", nil))
}

// expected returns the IDs of the first page.
func (q *listQuestion) expected(links []listed) (ids []int64) {
	var found []*listed
	for i := range links {
		if q.takes(&links[i]) {
			found = append(found, &links[i])
		}
	}
	_, sort, _ := strings.Cut(q.query, "sort=")
	order, descending := strings.CutPrefix(cmp.Or(strings.TrimSuffix(sort, "relevance"), "-created_at"), "-")
	slices.SortFunc(found, func(a, b *listed) int {
		if q.first != nil && q.first(a) != q.first(b) {
			return map[bool]int{true: -1, false: 1}[q.first(a)]
		}
		if descending {
			a, b = b, a
		}
		switch order {
		case "code":
			return cmp.Compare(a.Code, b.Code)
		case "clicks":
			return cmp.Or(cmp.Compare(a.Clicks, b.Clicks), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	for _, l := range found[:min(len(found), listPage)] {
		ids = append(ids, l.ID)
	}
	return ids
}

// listAnswers are those to one question, until they have brought a page's worth of links or the list has ended.
type listAnswers struct {
	times   []time.Duration
	inFirst int
}

func (q *listQuestion) follow(client *process.Client, want []int64, toTheEnd bool) (a listAnswers, err error) {
	var got []int64
	ended := false
	for cursor := ""; len(got) < listPage && !ended && (toTheEnd || cursor == ""); {
		start := time.Now()
		page, err := ask[struct {
			Items []struct{ ID int64 }
			Next  string `json:"next_cursor"`
		}](client, "/links?"+q.query+"&cursor="+cursor)
		if err != nil {
			return a, err
		}
		if a.times = append(a.times, time.Since(start)); cursor == "" {
			a.inFirst = len(page.Items)
		}
		for _, l := range page.Items {
			got = append(got, l.ID)
		}
		cursor, ended = page.Next, page.Next == ""
	}
	if got = got[:min(len(got), listPage)]; !slices.Equal(got, want[:min(len(got), len(want))]) || ended && len(got) < len(want) {
		return a, fmt.Errorf("%s gave the links %v, want %v", q.query, got, want)
	}
	return a, nil
}

func defineLists(flags *flag.FlagSet) runner {
	rounds := countFlag(flags, "rounds", 5, "interleaved rounds")
	links := countFlag(flags, "links", 1_000_000, "links in the space")
	engineList := flags.String("engines", "sqlite,postgres,mariadb", "the databases to run on")
	return func(ctx context.Context) (tables []table, err error) {
		engines, err := parseEngines(*engineList)
		for i := 0; i < len(engines) && err == nil; i++ {
			var t table
			t, err = benchLists(ctx, engines[i], int(*links), int(*rounds))
			tables = append(tables, t)
		}
		return tables, err
	}
}

func benchLists(ctx context.Context, engine servers.Engine, count, rounds int) (t table, err error) {
	n, err := startNode(ctx, engine)
	if err != nil {
		return t, err
	}
	defer n.remove()
	log.Printf("making %d links on %s", count, engine)
	links, err := fillSpace(ctx, n.Server, count)
	if err != nil {
		return t, err
	}
	t = table{
		caption: fmt.Sprintf("`GET /links` on %s with %s links in the space; the first answer in %d interleaved rounds. "+
			"Answers counts those that it takes to get %d links, or to the end.", engine, whole(float64(count)), rounds, listPage),
		columns: []string{"Query", "Median ms", "Slowest ms", "Links in the first answer", "Answers"},
	}
	questions := listQuestions()
	wanted, answers := make([][]int64, len(questions)), make([][]listAnswers, len(questions))
	for i := range questions {
		wanted[i] = questions[i].expected(links)
	}
	for round := range rounds {
		log.Printf("round %d on %s", round+1, engine)
		for i := range questions {
			a, err := questions[i].follow(n.Client, wanted[i], round == 0)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return t, fmt.Errorf("%s: %w", engine, err)
			}
			answers[i] = append(answers[i], a)
		}
	}
	for i, q := range questions {
		var slowest time.Duration
		for _, a := range answers[i] {
			slowest = max(slowest, slices.Max(a.times))
		}
		t.add("`"+q.query+"`", whole(median(answers[i], func(a listAnswers) float64 { return milliseconds(a.times[0]) })), whole(milliseconds(slowest)),
			whole(median(answers[i], func(a listAnswers) float64 { return float64(a.inFirst) })), whole(float64(len(answers[i][0].times))))
	}
	return t, nil
}
