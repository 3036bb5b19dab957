// Reads host memory for one client: splits each command into bus reads, keeps many in flight, and
// gives the lines that the command touches, in order. Each tag owns room for its data, so a client
// that stalls never holds up the bus.
module nic_dma_reader
  import nic_port_pkg::*;
  import nic_pkg::*;
#(
    parameter client_e Client = ClientPutData,
    parameter int unsigned Tags = 4,
    parameter int unsigned LinesPerTag = 8
) (
    input logic clk_i,
    input logic rst_i,

    input  logic  valid_i,
    output logic  ready_o,
    input  read_t read_i,   // of at least one byte

    output logic            request_valid_o,
    input  logic            request_ready_i,
    output read_request_t   request_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic       valid_o,
    input  logic       ready_i,
    output read_line_t line_o,

    output logic idle_o
);
  localparam int unsigned TagBits = $clog2(Tags);
  localparam int unsigned ChunkBytes = 64 * LinesPerTag;
  localparam int unsigned ChunkBits = $clog2(ChunkBytes);
  if (Tags < 2 || Tags != 2 ** TagBits || 32'(Client) % Tags != 0 || LinesPerTag > 8 ||
      ChunkBytes != 2 ** ChunkBits) begin : gen_bad_size
    $error("Tags must divide Client, LinesPerTag be at most 8, and both be powers of two");
  end

  typedef logic [TagBits-1:0] tag_t;
  typedef logic [$clog2(Tags*LinesPerTag)-1:0] place_t;

  function automatic place_t place_of(tag_t tag, logic [2:0] line);
    return place_t'(32'(tag) * LinesPerTag + (32'(line) & (LinesPerTag - 1)));
  endfunction

  // Tags are used round a ring.
  logic [TagBits:0] issue_q, head_q;
  logic [Tags-1:0] done_q, error_q;
  logic [2:0] first_lines[Tags], last_lines[Tags];
  tag_t issue_tag, head_tag, completed_tag;

  assign issue_tag = issue_q[TagBits-1:0];
  assign head_tag = head_q[TagBits-1:0];
  assign completed_tag = completion_i.tag[TagBits-1:0];

  // ---- Splitting, with `last_byte_q` counted from the start of the present chunk
  logic active_q, fault_q, has_tag, has_tag_q, skips, issue, is_final;
  logic [63:0] address_q;
  logic [13:0] last_byte_q;
  logic [8:0] chunk_start, chunk_last;

  assign is_final = last_byte_q[13:ChunkBits] == '0;
  assign chunk_start = 9'(address_q[ChunkBits-1:0]);
  assign chunk_last = is_final ? last_byte_q[8:0] : 9'(ChunkBytes - 1);
  assign skips = active_q && fault_q && has_tag_q;
  assign issue = skips || (request_valid_o && request_ready_i);
  assign has_tag = !issue && issue_q != {~head_q[TagBits], head_tag};
  assign ready_o = !active_q;
  assign request_o = '{
          tag: Client | 8'(issue_tag),
          length: 10'(chunk_last) - 10'(chunk_start) + 1'b1,
          address: address_q
      };

  always_ff @(posedge clk_i) begin
    has_tag_q <= has_tag;
    request_valid_o <= has_tag && (active_q ? !fault_q : valid_i && !read_i.fault);
    if (issue) begin
      first_lines[issue_tag] <= chunk_start[8:6];
      last_lines[issue_tag] <= chunk_last[8:6];
      issue_q <= issue_q + 1'b1;
      active_q <= !is_final;
      address_q <= {address_q[63:ChunkBits] + 1'b1, ChunkBits'(0)};
      last_byte_q <= last_byte_q - 14'(ChunkBytes);
    end
    if (valid_i && ready_o) begin
      active_q <= 1'b1;
      fault_q <= read_i.fault;
      address_q <= read_i.address;
      last_byte_q <= read_i.length + 14'(read_i.address[ChunkBits-1:0]) - 1'b1;
    end
    if (rst_i) begin
      active_q <= 1'b0;
      request_valid_o <= 1'b0;
      issue_q <= '0;
    end
  end

  // ---- Reordering
  line_t lines[Tags*LinesPerTag];
  logic [2:0] given_q, line;
  logic is_mine, give;

  assign is_mine = completion_valid_i && completion_i.tag >> TagBits == Client >> TagBits;
  assign line = first_lines[head_tag] + given_q;
  assign give = done_q[head_tag] && (!valid_o || ready_i);

  line_t data_q;
  logic line_error_q;
  assign line_o = '{error: line_error_q, data: data_q};

  always_ff @(posedge clk_i) begin
    if (is_mine) lines[place_of(completed_tag, completion_i.line)] <= completion_i.data;
    if (give) data_q <= lines[place_of(head_tag, line)];
  end

  always_ff @(posedge clk_i) begin
    if (is_mine && completion_i.last) begin
      done_q[completed_tag]  <= 1'b1;
      error_q[completed_tag] <= completion_i.error;
    end
    if (skips) begin
      done_q[issue_tag]  <= 1'b1;
      error_q[issue_tag] <= 1'b1;
    end
    if (ready_i) valid_o <= 1'b0;
    if (give) begin
      valid_o <= 1'b1;
      line_error_q <= error_q[head_tag];
      given_q <= given_q + 1'b1;
      if (line == last_lines[head_tag]) begin
        done_q[head_tag] <= 1'b0;
        head_q <= head_q + 1'b1;
        given_q <= '0;
      end
    end
    if (rst_i) begin
      done_q  <= '0;
      head_q  <= '0;
      given_q <= '0;
      valid_o <= 1'b0;
    end
  end

  assign idle_o = !active_q && issue_q == head_q && !valid_o;
endmodule
