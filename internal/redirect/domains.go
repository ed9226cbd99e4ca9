package redirect

import (
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
)

func answerAtRoot(_ *domain.Domain, resp *listener.Response)   { homePage.answer(resp) }
func answerNotFound(_ *domain.Domain, resp *listener.Response) { notFoundPage.answer(resp) }
func answerExpired(_ *domain.Domain, resp *listener.Response)  { expiredPage.answer(resp) }
