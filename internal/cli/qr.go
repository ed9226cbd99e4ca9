package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/qr"
)

type qrOptions struct {
	style     client.QRStyle
	output    string
	permanent bool
}

type qrResult struct {
	ShortURL    string     `json:"short_url"`
	Content     string     `json:"content"`
	ExpiresAt   *time.Time `json:"expires_at"`
	File        string     `json:"file,omitempty"`
	Provisional bool       `json:"provisional"`
	// Modules are the rows of the code, with 1 for dark.
	Modules []string `json:"modules,omitempty"`
}

func (p *Program) qrCommand() *cobra.Command {
	o := &qrOptions{style: client.QRStyle{Margin: new(qr.StandardMargin)}}
	command := p.aboutOneLink(&cobra.Command{
		Use:   "qr CODE",
		Short: "Print a link's QR code, or save it as PNG or SVG",
		Example: `  jaunt qr spring
  jaunt qr spring -o spring.svg --permanent
  jaunt qr spring -o poster.png --size 2048 --foreground 1a2b3c --level H`,
		PreRunE: func(command *cobra.Command, _ []string) error { return o.check(command) },
	}, o.run)
	flags := command.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "save to this .png or .svg `FILE`, or with - to standard output")
	completeFlag(command, "output", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
	oneOf(command, &o.style.Format, "format", "the image's format, by default from the file's name", "png", "svg")
	addNumberFlag(flags, "size", "width and height in `PIXELS` (default 512)", 1, func(size int64) { o.style.Size = int(size) })
	flags.StringVar(&o.style.Foreground, "foreground", "", "`COLOUR` of the modules, in hex (default 000000)")
	flags.StringVar(&o.style.Background, "background", "", "`COLOUR` behind them, in hex (default ffffff)")
	oneOf(command, &o.style.Level, "level", "error correction, M by default", "L", "M", "Q", "H")
	addNumberFlag(flags, "margin", "empty border in `MODULES` (default 4)", 0, func(margin int64) { *o.style.Margin = int(margin) })
	flags.BoolVar(&o.permanent, "permanent", false, "remove the link's expiry, so that printed codes keep working")
	return command
}

func (o *qrOptions) check(command *cobra.Command) error {
	flags := command.Flags()
	if o.output == "" {
		if flags.Changed("output") {
			return errors.New("--output cannot be empty")
		}
		for _, name := range []string{"format", "size", "foreground", "background"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s is for an image, so it needs -o FILE", name)
			}
		}
		return nil
	}
	switch extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), ".")); {
	case o.output == "-" && flags.Changed("json"):
		return errors.New("standard output cannot take both the image and --json")
	case extension == "png" || extension == "svg":
		if o.style.Format != "" && o.style.Format != extension {
			return fmt.Errorf("--format is %s, but the file's name ends in .%s", o.style.Format, extension)
		}
		o.style.Format = extension
	case o.style.Format == "" && o.output != "-":
		return errors.New("the file's name must end in .png or .svg, unless --format is given")
	}
	return nil
}

// run changes the link last, so that a code that cannot be drawn or saved changes nothing.
func (o *qrOptions) run(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
	link, err := api.Link(ctx, ref)
	if err != nil {
		return err
	}
	result := qrResult{
		ShortURL: link.ShortURL, Content: qr.Content(link.ShortURL), ExpiresAt: link.ExpiresAt, File: o.output, Provisional: link.Provisional,
	}
	if o.output == "" {
		result.Modules, err = o.show(r, result.Content)
	} else {
		err = o.save(ctx, r, api, ref)
	}
	if err != nil {
		return err
	}
	r.noteProvisional(link)
	if link.ExpiresAt != nil && (o.permanent || r.offerPermanence(ctx, *link.ExpiresAt)) {
		if _, err := api.UpdateLink(ctx, ref, client.LinkPatch{ExpiresAt: client.Null[time.Time]()}); err != nil {
			return fmt.Errorf("the link keeps its expiry of %s: %w", formatExpiry(link.ExpiresAt), err)
		}
		result.ExpiresAt = nil
		r.notef("%s now never expires.", link.ShortURL)
	}
	if r.json {
		return printJSON(r.Stdout, result)
	}
	return nil
}

// show prints the code, or with --json returns its rows.
func (o *qrOptions) show(r *remote, content string) (rows []string, err error) {
	symbol, err := qr.Encode(content, o.style.Level, *o.style.Margin)
	if err != nil {
		return nil, err
	}
	if r.json {
		return symbol.Digits(), nil
	}
	if screen, ok := r.Stdout.(*os.File); ok {
		if columns, _, err := term.GetSize(int(screen.Fd())); err == nil && columns > 0 && columns < len(symbol) {
			return nil, fmt.Errorf("the code needs %d columns, and the terminal has %d; widen it, or use -o FILE", len(symbol), columns)
		}
	}
	if _, err = io.WriteString(r.Stdout, symbol.Terminal()); err == nil {
		r.notef("%s", content)
	}
	return nil, err
}

func (o *qrOptions) save(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef) error {
	if o.output == "-" && o.style.Format != "svg" && onTerminal(r.Stdout) {
		return usagef("a PNG would garble the terminal; redirect it, or leave -o out to print the code")
	}
	code, err := api.QRCode(ctx, ref, o.style)
	if err != nil {
		return err
	}
	if o.output == "-" {
		_, err = r.Stdout.Write(code.Image)
	} else if err = os.WriteFile(o.output, code.Image, 0o666); err == nil && !r.json {
		r.notef("Saved %s", o.output)
	}
	return err
}

// offerPermanence warns of the expiry, and on a terminal asks whether to remove it.
func (r *remote) offerPermanence(ctx context.Context, expiry time.Time) (accepted bool) {
	verb := "expires"
	if !expiry.After(time.Now()) {
		verb = "expired"
	}
	r.notef("This link %s at %s, and its printed QR codes with it.", verb, formatTime(expiry))
	if r.json || !onTerminal(r.Stdin) || !onTerminal(r.Stderr) {
		r.notef("To make it permanent, run this again with --permanent.")
		return false
	}
	fmt.Fprint(r.Stderr, "Make it permanent? [y/N] ")
	answer := strings.ToLower(r.readAnswer(ctx))
	return answer == "y" || answer == "yes"
}

func onTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
