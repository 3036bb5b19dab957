// Splits an access of at most 4 KiB where it crosses a 4 KiB boundary, and turns each piece's
// address into a bus address through page tables in host memory. Pieces stay in order.
//
// The cache's tags are at the front of a queue and its data at the back. A miss claims its line and
// starts the read at once, and the data is stored when that piece reaches the back. So misses
// overlap, and a line is never replaced before the pieces that hit it have passed. A line that
// could not be read stays a fault until the cache is forgotten.
//
// A piece that needs no page table leaves from the first stage if the others are empty. One of a
// linear region waits for that.
module nic_translator
  import nic_port_pkg::*;
  import nic_pkg::*;
#(
    parameter type T = logic [7:0],
    parameter client_e Client = ClientPutPages,
    parameter int unsigned Misses = 4  // that may be in flight
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  access_t access_i,
    input  T        item_i,

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic   valid_o,
    input  logic   ready_i,
    output piece_t piece_o,  // of a skipped access, only the low 12 bits of the address
    output T       item_o,

    output logic idle_o
);
  localparam int unsigned SetBits = $clog2(PageCacheLines);

  typedef struct packed {
    logic        first;
    logic        last;
    logic        skip;
    length_t     length;
    logic [29:0] offset;  // in its page
    logic [2:0]  entry;   // in its line of the page table
    T            item;
  } part_t;

  typedef struct packed {
    logic               miss;
    logic [SetBits-1:0] set_index;
    part_t              part;
  } queued_t;

  typedef struct packed {
    logic                valid;
    logic [57-SetBits:0] line;
  } tag_t;

  // ---- Split
  access_t access_q;
  T item_q;
  length_t beyond_q;  // bytes past the boundary
  logic [51:0] linear_page_q;
  logic split_valid_q, crosses_q, second_q, linear_q, page_ready, others_empty, shortcut, pages;
  logic leaves, entry_valid_q;
  logic [13:0] reach;
  length_t split_length;

  assign reach = 14'(access_i.address[11:0]) + 14'(access_i.length);
  assign split_length = crosses_q ? 13'd4096 - 13'(access_q.address[11:0]) : access_q.length;
  assign shortcut = split_valid_q && others_empty && (linear_q || access_q.skip);
  assign pages = split_valid_q && !linear_q && !shortcut;
  assign leaves = shortcut ? ready_i : pages && page_ready;
  assign ready_o = !split_valid_q || (leaves && !crosses_q);

  always_ff @(posedge clk_i) begin
    if (leaves) begin
      split_valid_q <= crosses_q;
      crosses_q <= 1'b0;
      second_q <= 1'b1;
      access_q.address <= {access_q.address[$bits(address_t)-1:12] + 1'b1, 12'h000};
      access_q.length <= beyond_q;
      linear_page_q <= linear_page_q + 1'b1;
    end
    if (valid_i && ready_o) begin
      split_valid_q <= 1'b1;
      crosses_q <= reach > 14'd4096;
      second_q <= 1'b0;
      beyond_q <= length_t'(reach - 14'd4096);
      access_q <= access_i;
      item_q <= item_i;
      linear_q <= nic_options_pkg::HasOnChipTargets && !access_i.skip &&
          access_i.mapping.page_order == '0;
      linear_page_q <= access_i.mapping.page_table[57:6] +
          52'(access_i.address[$bits(address_t)-1:12]);
    end
    if (rst_i) split_valid_q <= 1'b0;
  end

  // ---- Find the page's line in the table
  part_t page_part_q;
  logic [57:0] page_table_q, table_line;
  logic [32:0] line_in_table_q;
  logic [35:0] page;
  logic [29:0] offset_mask;
  logic page_valid_q, lookup_ready, look_up;

  assign page = 36'(access_q.address >> access_q.mapping.page_order);
  assign offset_mask = ~(30'h3fffffff << access_q.mapping.page_order) | 30'hfff;
  assign page_ready = !page_valid_q || lookup_ready;
  assign table_line = page_table_q + 58'(line_in_table_q);
  assign look_up = page_valid_q && lookup_ready;

  always_ff @(posedge clk_i) begin
    if (page_ready) page_valid_q <= pages;
    if (page_ready && pages) begin
      page_table_q <= access_q.mapping.page_table;
      line_in_table_q <= page[35:3];
      page_part_q <= '{
          first: !second_q,
          last: !crosses_q,
          skip: access_q.skip,
          length: split_length,
          offset: access_q.address[29:0] & offset_mask,
          entry: page[2:0],
          item: item_q
      };
    end
    if (rst_i) page_valid_q <= 1'b0;
  end

  // ---- Look up its tag
  part_t lookup_part_q;
  logic [57:0] table_line_q;
  tag_t tag, wanted;
  logic lookup_valid_q, miss, queue_ready, reader_ready, enqueue;

  assign wanted = '{valid: 1'b1, line: table_line_q[57:SetBits]};
  assign miss = !lookup_part_q.skip && tag != wanted;
  assign enqueue = lookup_valid_q && !setup_i.busy && queue_ready && reader_ready;
  assign lookup_ready = !setup_i.busy && (!lookup_valid_q || enqueue);

  always_ff @(posedge clk_i) begin
    if (lookup_ready) lookup_valid_q <= page_valid_q;
    if (look_up) begin
      lookup_part_q <= page_part_q;
      table_line_q  <= table_line;
    end
    if (rst_i) lookup_valid_q <= 1'b0;
  end

  nic_state_table #(
      .T(tag_t),
      .Depth(PageCacheLines)
  ) u_tags (
      .clk_i,
      .setup_i,
      .set_i(setup_i.clear || setup_i.forget_pages),
      .set_entry_i('0),
      .load_i(look_up),
      .index_i(table_line[SetBits-1:0]),
      .entry_o(tag),
      .write_i(enqueue && miss),
      .write_index_i(table_line_q[SetBits-1:0]),
      .write_entry_i(wanted)
  );

  logic head_valid, head_ready, fill_valid, fill, reader_idle;
  queued_t head;
  read_line_t fill_line;

  nic_fifo #(
      .T(queued_t),
      .Depth(Misses)
  ) u_queue (
      .clk_i,
      .rst_i,
      .valid_i(enqueue),
      .ready_o(queue_ready),
      .item_i ({miss, table_line_q[SetBits-1:0], lookup_part_q}),
      .valid_o(head_valid),
      .ready_i(head_ready),
      .item_o (head)
  );

  nic_dma_reader #(
      .Client(Client),
      .Tags(Misses),
      .LinesPerTag(1)
  ) u_reader (
      .clk_i,
      .rst_i,
      .valid_i(enqueue && miss),
      .ready_o(reader_ready),
      .read_i ({1'b0, 14'd64, table_line_q, 6'd0}),
      .request_valid_o,
      .request_ready_i,
      .request_o,
      .completion_valid_i,
      .completion_i,
      .valid_o(fill_valid),
      .ready_i(fill),
      .line_o (fill_line),
      .idle_o (reader_idle)
  );

  // ---- Read its entry
  read_line_t cache[PageCacheLines];
  read_line_t line_q;
  part_t part_q;
  logic filled_q;
  logic [63:0] entry;

  assign fill = head_valid && head.miss && !filled_q && fill_valid;
  assign head_ready = (!head.miss || filled_q) && (!entry_valid_q || ready_i);

  always_ff @(posedge clk_i) begin
    if (fill) cache[head.set_index] <= fill_line;
    if (head_valid && head_ready) line_q <= cache[head.set_index];
  end

  always_ff @(posedge clk_i) begin
    if (fill) filled_q <= 1'b1;
    if (ready_i) entry_valid_q <= 1'b0;
    if (head_valid && head_ready) begin
      filled_q <= 1'b0;
      entry_valid_q <= 1'b1;
      part_q <= head.part;
    end
    if (rst_i) begin
      filled_q <= 1'b0;
      entry_valid_q <= 1'b0;
    end
  end

  assign entry = line_q.data[64*part_q.entry+:64];
  assign others_empty = !page_valid_q && !lookup_valid_q && !head_valid && !entry_valid_q;
  assign valid_o = entry_valid_q || shortcut;
  assign item_o = entry_valid_q ? part_q.item : item_q;

  always_comb begin
    piece_o = '{
        first: !second_q,
        last: !crosses_q,
        fault: 1'b0,
        length: split_length,
        address: {nic_options_pkg::HasOnChipTargets ? linear_page_q : '0, access_q.address[11:0]}
    };
    if (entry_valid_q) begin
      piece_o = '{
          first: part_q.first,
          last: part_q.last,
          fault: !part_q.skip && (line_q.error || !entry[0]),
          length: part_q.length,
          address: {entry[63:12], 12'h000} | 64'(part_q.offset)
      };
    end
  end

  assign idle_o = !split_valid_q && others_empty && reader_idle;

  logic unused;
  assign unused = ^entry[11:1];
endmodule
