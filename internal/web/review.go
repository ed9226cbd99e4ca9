package web

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/review"
)

type reportForm struct {
	URL, Note string
	Reason    review.Reason
}

var reportPage = newPage[reportForm]("report")

func (s *Site) routeReview() {
	s.mux.HandleFunc("GET /-/report", func(w http.ResponseWriter, r *http.Request) {
		reportPage.show(s, w, r, reportForm{URL: r.URL.Query().Get("url")}, nil)
	})
	s.mux.HandleFunc("POST /-/report", s.report)
	s.mux.HandleFunc("GET /-/report/sent", func(w http.ResponseWriter, r *http.Request) {
		noticePage.show(s, w, r, notice{Title: locale.Say("Thank you"), Text: locale.Say("Your report has reached the people who run this service.")}, nil)
	})
}

func (s *Site) report(w http.ResponseWriter, r *http.Request) {
	form := reportForm{URL: r.PostForm.Get("url"), Reason: review.Reason(r.PostForm.Get("reason")), Note: r.PostForm.Get("note")}
	if err := s.Review.Report(r.Context(), s.trust.AddressOf(r), form.URL, form.Reason, form.Note); err != nil {
		reportPage.show(s, w, r, form, err)
		return
	}
	s.goTo(w, "/-/report/sent")
}
