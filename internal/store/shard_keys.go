package store

import (
	"fmt"
	"slices"
	"strings"
)

// A table is spread by a hash of its whole primary key, unless it is listed here. Stored rows lie where these lists put
// them, so a released table's entry must never change.
var (
	// shardKeys keep together the rows that are read together.
	shardKeys = map[string]string{
		"codes": "domain_id, folded_code", "link_digests": "digest", "link_revisions": "link_id", "members": "account_id",
		"audit_log": "shelf", "webhook_deliveries": "webhook_id",
	}
	// wholeTables stay on the first shard. They are small, and are polled or must be read as of one moment.
	wholeTables = strings.Fields(`settings lanes changes published_lanes leases sequences sequence_floors journal_positions
		namespaces domains domain_profiles blocklist_ledger blocklist_entries quota_overrides quota_counting review_ledger
		webhook_outbox link_jobs check_rounds anonymous_home region_state regions region_peers region_grants namespace_homes
		gather_marks click_erasures sequence_usage restore_floor`)
)

// shardServers are the Spider node's names for the shards, in order.
type shardServers []string

func (servers shardServers) holding(table string) shardServers {
	if slices.Contains(wholeTables, table) {
		return servers[:1]
	}
	return servers
}

// spiderTable makes the Spider node's view of a table.
func (servers shardServers) spiderTable(t tableSchema) string {
	key, listed := shardKeys[t.name]
	if !listed {
		key = strings.Join(t.primaryKey, ", ")
	}
	var partitions []string
	for i, server := range servers.holding(t.name) {
		partitions = append(partitions, fmt.Sprintf(`PARTITION p%d COMMENT='srv "%s"'`, i+1, server))
	}
	d := *mysqlDialect
	d.tableOptions = func(tableSchema) string {
		// Spider talks to the shards in the table's character set, and in this one every byte is a character.
		return fmt.Sprintf(` ENGINE=SPIDER CHARSET=latin1 COMMENT='wrapper "mysql", table "%s"'`+"\nPARTITION BY KEY (%s) (%s)",
			t.name, key, strings.Join(partitions, ", "))
	}
	return t.create(&d)[0]
}

// running returns statements that have the Spider node run one on each of the shards.
func (servers shardServers) running(statement string) (statements []string) {
	for _, server := range servers {
		statements = append(statements, onShard(server, statement, ""))
	}
	return statements
}

// onShard puts the statement's rows into a temporary table, if one is named.
func onShard(server, statement, into string) string {
	return fmt.Sprintf("SET STATEMENT spider_internal_xa = 0 FOR SELECT spider_direct_sql(%s, '%s', %s)",
		quoted(statement), into, quoted(`srv "`+server+`"`))
}

var mysqlEscapes = strings.NewReplacer(`\`, `\\`, `'`, `''`)

func quoted(text string) string { return "'" + mysqlEscapes.Replace(text) + "'" }
