package audit

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/sheet"
)

func (s *Search) WriteCSV(ctx context.Context, w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(strings.Fields("id at actor kind subject name space account fields")); err != nil {
		return err
	}
	err := s.Each(ctx, func(e *Entry) error {
		return out.Write([]string{
			e.ID(), e.Time().Format("2006-01-02T15:04:05.000000Z"), cell(e.Actor), sheet.Guard(string(e.Kind)), cell(e.SubjectID),
			sheet.Guard(e.Name), cell(e.SpaceID), cell(e.AccountID), sheet.Guard(strings.Join(e.Fields, " ")),
		})
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

func cell(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}
