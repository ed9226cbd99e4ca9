package sheet

import "io"

func openWorkbook(*io.SectionReader, Options) (*Sheet, error) {
	return nil, unreadable("the file is a workbook; save it as CSV")
}
