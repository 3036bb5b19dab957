// Reads a turn's descriptors from its ring as one block: all that were rung, up to the end of the
// ring or to BlockLines. The blocks of several queues may be on their way at once.
module nic_descriptor_fetch
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
#(
    parameter int unsigned BlockLines = 240
) (
    input logic clk_i,
    input logic rst_i,

    input  logic   valid_i,
    output logic   ready_o,
    input  grant_t grant_i,

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic       block_valid_o,
    input  logic       block_ready_i,
    output block_t     block_o,        // of at least one granule
    output logic       line_valid_o,
    input  logic       line_ready_i,
    output read_line_t line_o,

    output events_t events_o,
    output logic    idle_o
);
  if (BlockLines < 1 || BlockLines > 240) begin : gen_bad_size
    $error("BlockLines must be 1 to 240");
  end

  // ---- Find the three limits
  position_t ring_mask, rung_q, to_wrap_q, to_full_q, granules_q;
  logic [63:0] address_q;
  turn_t turn_q;
  bookmark_t start_q;
  logic limits_valid_q, block_valid_q, blocks_ready, reader_ready, reader_idle, issue;

  assign ring_mask = ~(16'hffff << grant_i.ring_order);
  assign ready_o = !limits_valid_q && !block_valid_q;
  assign issue = block_valid_q && blocks_ready && reader_ready;

  function automatic position_t least(position_t a, position_t b);
    return a < b ? a : b;
  endfunction

  always_ff @(posedge clk_i) begin
    limits_valid_q <= valid_i && ready_o;
    if (valid_i && ready_o) begin
      turn_q <= grant_i.turn;
      start_q <= grant_i.start;
      rung_q <= grant_i.tail - grant_i.start.position;
      to_wrap_q <= (~grant_i.start.position & ring_mask) + 1'b1;
      to_full_q <= position_t'(4 * BlockLines) - position_t'(grant_i.start.position[1:0]);
      address_q <= {grant_i.memory, 12'h000} + 64'(PageBytes) +
          64'({grant_i.start.position & ring_mask, 4'h0});
    end
    // ---- Take the least. A tail that was rung back to the start still costs one granule, so that
    // the turn ends in a report.
    if (limits_valid_q) begin
      block_valid_q <= 1'b1;
      granules_q <= rung_q == '0 ? 16'd1 : least(rung_q, least(to_wrap_q, to_full_q));
    end
    if (issue) block_valid_q <= 1'b0;
    if (rst_i) begin
      limits_valid_q <= 1'b0;
      block_valid_q  <= 1'b0;
    end
  end

  nic_fifo #(
      .T(block_t),
      .Depth(16)
  ) u_blocks (
      .clk_i,
      .rst_i,
      .valid_i(issue),
      .ready_o(blocks_ready),
      .item_i ({turn_q, start_q, start_q.position + granules_q}),
      .valid_o(block_valid_o),
      .ready_i(block_ready_i),
      .item_o (block_o)
  );

  nic_dma_reader #(
      .Client(ClientDescriptors),
      .Tags(16),
      .LinesPerTag(8)
  ) u_reader (
      .clk_i,
      .rst_i,
      .valid_i(block_valid_q && blocks_ready),
      .ready_o(reader_ready),
      .read_i ({1'b0, granules_q[9:0], 4'h0, address_q}),
      .request_valid_o,
      .request_ready_i,
      .request_o,
      .completion_valid_i,
      .completion_i,
      .valid_o(line_valid_o),
      .ready_i(line_ready_i),
      .line_o,
      .idle_o (reader_idle)
  );

  always_comb begin
    events_o = '0;
    events_o[CounterFetches] = issue;
  end

  assign idle_o = !limits_valid_q && !block_valid_q && !block_valid_o && reader_idle;
endmodule
