package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// maxDirectory bounds the archive's list of parts, which archive/zip holds in memory.
	maxDirectory = 1 << 20
	// A part may unpack to so many times its size, and always to smallPart. Real ones stay under 50.
	maxRatio, smallPart = 200, 16 << 20
	// maxListed bounds what is kept in memory of the lists of worksheets and styles.
	maxListed = 4 << 20
)

// errEnough ends a reading early.
var errEnough = errors.New("enough")

type workbook struct {
	archive *zip.Reader
	// folder takes what does not fit in memory.
	folder      string
	stringsPart string
	worksheets  []worksheet
	styles      []style
	from1904    bool
	listed      int
}

type worksheet struct {
	book       *workbook
	name, part string
	hidden     bool
}

func openWorkbook(file *io.SectionReader, options Options) (*Sheet, error) {
	b := &workbook{}
	outer, _, _ := file.Outer()
	if upload, is := outer.(*os.File); is {
		b.folder = filepath.Dir(upload.Name())
	}
	directory := &rationedAt{from: file, left: maxDirectory}
	var err error
	if b.archive, err = zip.NewReader(directory, file.Size()); err != nil {
		return nil, damaged(err)
	}
	directory.left = -1
	if err := b.readIndex(); err != nil {
		return nil, damaged(err)
	}
	chosen, err := b.choose(options.Worksheet)
	if err != nil {
		return nil, err
	}
	return &Sheet{rows: chosen.rows, Form: Form{Workbook: true, Worksheet: chosen.name}}, nil
}

// damaged leaves refusals and failures of the disk as they are.
func damaged(err error) error {
	_, refusal := errors.AsType[*fault.Error](err)
	if _, disk := errors.AsType[*fs.PathError](err); err == nil || refusal || disk {
		return err
	}
	return unreadable("the workbook is damaged or incomplete; save it again, or as CSV: " + Quote(err.Error()))
}

// rationedAt has no limit while left is negative.
type rationedAt struct {
	from io.ReaderAt
	left int
}

func (r *rationedAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left >= 0 {
		if r.left -= len(p); r.left < 0 {
			r.left = 0
			return 0, unreadable("the archive has too many parts to be a workbook")
		}
	}
	return r.from.ReadAt(p, offset)
}

func (b *workbook) find(name string) *zip.File {
	for _, part := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(part.Name, `\`, "/"), name) {
			return part
		}
	}
	return nil
}

// each visits the elements of a part. archive/zip holds it to its declared size.
func (b *workbook) each(name string, progress *Meter, visit func(*XML, Element) error) error {
	part := b.find(name)
	if part == nil {
		return fmt.Errorf("%s is missing", name)
	}
	if size := part.UncompressedSize64; size > smallPart && size/maxRatio > part.CompressedSize64 {
		return unreadable(fmt.Sprintf("a part of the workbook unpacks to over %d times its size; save the sheet as CSV", maxRatio))
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	x := NewXML(progress.watch(content, int64(part.UncompressedSize64)))
	return x.Each(func(e Element) error { return visit(x, e) })
}

// keep counts texts that stay in memory.
func (b *workbook) keep(texts ...string) error {
	if b.listed += 32 + len(strings.Join(texts, "")); b.listed > maxListed {
		return unreadable("the workbook has too many worksheets or styles; save the sheet as CSV")
	}
	return nil
}

// relations gives the parts that a part refers to, both by ID and by the last word of their type.
func (b *workbook) relations(of string) (map[string]string, error) {
	folder, name := path.Split(of)
	parts := map[string]string{}
	return parts, b.each(folder+"_rels/"+name+".rels", new(Meter), func(_ *XML, e Element) error {
		target, absolute := strings.CutPrefix(e.Get("Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		parts[e.Get("Id")], parts["type "+path.Base(e.Get("Type"))] = target, target
		return b.keep(e.Get("Id"), e.Get("Type"), target)
	})
}

func (b *workbook) readIndex() error {
	notWorkbook := unreadable("the file is an archive but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	if b.find("_rels/.rels") == nil {
		return notWorkbook
	}
	root, err := b.relations("")
	if err != nil {
		return err
	}
	index := root["type officeDocument"]
	if !strings.HasSuffix(index, ".xml") {
		return notWorkbook
	}
	parts, err := b.relations(index)
	if err != nil {
		return err
	}
	b.stringsPart = parts["type sharedStrings"]
	err = b.each(index, new(Meter), func(_ *XML, e Element) error {
		switch e.Name.Local {
		case "workbookPr":
			b.from1904 = b.from1904 || e.Get("date1904") == "1" || e.Get("date1904") == "true"
		case "sheet":
			b.worksheets = append(b.worksheets, worksheet{b, e.Get("name"), parts[e.Get("id")], strings.HasSuffix(e.Get("state"), "idden")})
			return b.keep(e.Get("name"))
		}
		return nil
	})
	switch styles := parts["type styles"]; {
	case err == nil && len(b.worksheets) == 0:
		return notWorkbook
	case err == nil && styles != "":
		return b.readStyles(styles)
	}
	return err
}

// choose takes the named worksheet, or else the only one that is visible and not empty.
func (b *workbook) choose(wanted string) (worksheet, error) {
	var names []string
	var filled []worksheet
	for _, w := range b.worksheets {
		if names = append(names, w.name); wanted != "" && strings.EqualFold(strings.TrimSpace(w.name), strings.TrimSpace(wanted)) {
			return w, nil
		}
	}
	if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(names) {
		return b.worksheets[number-1], nil
	} else if wanted != "" {
		return worksheet{}, fault.Field("worksheet", fmt.Sprintf("the workbook has no worksheet %s; --worksheet takes %s", Quote(wanted), List(names)))
	}
	visible := slices.DeleteFunc(slices.Clone(b.worksheets), func(w worksheet) bool { return w.hidden })
	several := fault.Field("worksheet", "the workbook has several worksheets; choose with --worksheet among "+List(names))
	const mostTried = 16
	if len(visible) > mostTried {
		return worksheet{}, several
	}
	for _, w := range visible {
		empty := true
		if err := w.rows(new(Meter), func(row Row) bool { empty = row.Blank(); return empty }); err != nil {
			return w, err
		}
		if !empty {
			filled = append(filled, w)
		}
	}
	if len(filled) > 1 {
		return worksheet{}, several
	}
	return append(filled, b.worksheets[0])[0], nil
}
