package click

// Batch is a stretch of one journal, enriched.
type Batch struct {
	// Journal is a UUID.
	Journal string
	// To is the position after the batch.
	To uint64
	// From is the position before it, and Earlier the number of the journal's clicks before that. Only a Publisher
	// gets them, and the second only with Options.Numbered.
	From, Earlier uint64
	// Rows are in the order of their offsets.
	Rows []Row
	// Texts holds the rows' texts, which repeat a great deal. All are valid UTF-8 without NUL, and Texts[0] is "".
	Texts []string
}

// Row is one enriched click. It holds no pointer, so the garbage collector need not scan a batch.
type Row struct {
	// Offset is the click's position in the journal. The two identify it.
	Offset uint64
	// At is in microseconds since 1970, UTC.
	At                        int64
	LinkID, SpaceID, DomainID int64
	// The keyed hashes of the address with the User-Agent, and of the address alone.
	VisitorHash, AddressHash uint64
	// Texts has an index into Batch.Texts for each of TextColumns.
	Texts [len(TextColumns)]uint32
	Bot   bool
}

// Click returns a copy that outlasts the batch whose texts are given.
func (r *Row) Click(texts []string) Click {
	c := Click{Position: Position{r.At, r.Offset}, LinkID: r.LinkID, VisitorHash: r.VisitorHash, Bot: r.Bot}
	for i, text := range r.Texts {
		c.Texts[i] = texts[text]
	}
	return c
}

const (
	countryText = iota
	regionText
	cityText
	deviceText
	osText
	browserText
	languageText
	referrerText
	sourceText
	utmSourceText
	utmMediumText
	utmCampaignText
	variantText
	userAgentText
	referrerURLText
)

// TextColumns names a row's texts: the dimensions, then the two whole headers.
var TextColumns = [...]string{
	countryText:     string(Country),
	regionText:      string(Region),
	cityText:        string(City),
	deviceText:      string(Device),
	osText:          string(OS),
	browserText:     string(Browser),
	languageText:    string(Language),
	referrerText:    string(Referrer),
	sourceText:      string(Source),
	utmSourceText:   string(UTMSource),
	utmMediumText:   string(UTMMedium),
	utmCampaignText: string(UTMCampaign),
	variantText:     string(Variant),
	userAgentText:   string(UserAgent),
	referrerURLText: string(ReferrerURL),
}

func (b *Batch) reset() {
	clear(b.Texts)
	b.Rows, b.Texts = b.Rows[:0], append(b.Texts[:0], "")
}

// addText returns the index of a text that is already clean.
func (b *Batch) addText(text string) uint32 {
	if text == "" {
		return 0
	}
	b.Texts = append(b.Texts, text)
	return uint32(len(b.Texts) - 1)
}
