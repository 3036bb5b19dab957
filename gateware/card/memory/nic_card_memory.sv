// Card memory as a target of DMA and of the second BAR, with its registers. All accesses are put in
// one order here, in which no read or flush passes an earlier write. A write may pass a read.
module nic_card_memory
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  memory_pages_t pages_i,
    output to_memory_t    memory_o,
    input  from_memory_t  memory_i,

    input  logic            valid_i,
    output logic            ready_o,
    input  dma_request_t    request_i,
    // As the reader's: an item that has not moved may give way to another.
    output logic            completion_valid_o,
    input  logic            completion_ready_i,
    output dma_completion_t completion_o,

    input  logic         bar_valid_i,
    output logic         bar_ready_o,
    input  bar_request_t bar_i,
    output logic         bar_answer_valid_o,
    output bar_answer_t  bar_answer_o,

    // From the cycle after a read of the first BAR until the next: the register, or 0.
    input  logic        register_read_i,
    input  logic [22:0] register_i,
    output logic [63:0] register_o,

    output write_counts_t writes_o,
    output logic          idle_o
);
  // ---- One stream
  logic bar_turn, loading_q, valid, ready, outside, writer_ready, reads_ready;
  dma_request_t request;

  nic_plain_turn u_bar_turn (
      .clk_i,
      .rst_i,
      .ready_i(ready),
      .core_valid_i(valid_i),
      .core_last_i(request_i.last || !request_i.write),
      .port_wants_i(bar_valid_i && (bar_i.write || !loading_q)),
      .port_last_i(1'b1),
      .port_turn_o(bar_turn)
  );

  always_comb begin
    request = request_i;
    if (bar_turn) begin
      request.write = bar_i.write;
      request.last = 1'b1;
      request.length = 10'd64;
      request.address = 64'({bar_i.line, 6'd0});
      request.data = bar_i.data;
    end
  end

  assign valid = bar_turn || valid_i;
  assign ready = request.write ? writer_ready : reads_ready;
  assign ready_o = !bar_turn && (request_i.write ? writer_ready : reads_ready);
  assign bar_ready_o = bar_turn && (bar_i.write ? writer_ready : reads_ready);
  assign outside = request.address[CardMemoryBit-1:MemoryAddressBits] != '0 ||
      request.address[MemoryAddressBits-1:12] >= pages_i;

  // ---- Writes
  logic refused;

  assign memory_o.b_ready = 1'b1;

  nic_memory_writer u_writer (
      .clk_i,
      .rst_i,
      .valid_i(valid && request.write),
      .ready_o(writer_ready),
      .write_i(request),
      .strobes_i(bar_turn ? bar_i.strobes : '1),
      .outside_i(outside),
      .aw_valid_o(memory_o.aw_valid),
      .aw_ready_i(memory_i.aw_ready),
      .aw_o(memory_o.aw),
      .w_valid_o(memory_o.w_valid),
      .w_ready_i(memory_i.w_ready),
      .w_o(memory_o.w),
      .b_valid_i(memory_i.b_valid),
      .writes_o,
      .refused_o(refused)
  );

  // ---- Reads
  memory_read_t arriving, read;
  logic [8:0] last_byte;  // counted from the start of the first line
  logic read_valid, read_ready, reads_idle, reader_idle, answer_valid, for_bar;

  assign last_byte = 9'(request.address[5:0]) + request.length[8:0] - 1'b1;
  assign arriving = '{
          for_bar: bar_turn,
          tag: request.tag,
          flush: request.length == '0,
          outside: outside,
          more_lines: last_byte[8:6],
          line: request.address[MemoryAddressBits-1:6]
      };

  nic_after_writes #(
      .T(memory_read_t)
  ) u_reads (
      .clk_i,
      .rst_i,
      .writes_i(writes_o),
      .valid_i (valid && !request.write),
      .ready_o (reads_ready),
      .item_i  (arriving),
      .waits_i (1'b1),
      .valid_o (read_valid),
      .ready_i (read_ready),
      .item_o  (read),
      .idle_o  (reads_idle)
  );

  nic_memory_reader u_reader (
      .clk_i,
      .rst_i,
      .valid_i(read_valid),
      .ready_o(read_ready),
      .read_i(read),
      .ar_valid_o(memory_o.ar_valid),
      .ar_ready_i(memory_i.ar_ready),
      .ar_o(memory_o.ar),
      .r_valid_i(memory_i.r_valid),
      .r_ready_o(memory_o.r_ready),
      .r_i(memory_i.r),
      .valid_o(answer_valid),
      .ready_i(completion_ready_i),
      .completion_o,
      .for_bar_o(for_bar),
      .idle_o(reader_idle)
  );

  assign completion_valid_o = answer_valid && !for_bar;
  assign bar_answer_valid_o = answer_valid && for_bar && completion_ready_i;
  assign bar_answer_o = '{error: completion_o.error, data: completion_o.data};

  always_ff @(posedge clk_i) begin
    if (bar_ready_o && !bar_i.write) loading_q <= 1'b1;
    if (bar_answer_valid_o || rst_i) loading_q <= 1'b0;
  end

  // ---- Registers
  logic [47:0] lines_read_q, lines_written_q;
  logic [31:0] failed_reads_q, lost_writes_q;
  logic read_line_q, wrote_line_q, failed_q, rejected_q;

  always_ff @(posedge clk_i) begin
    read_line_q <= memory_i.r_valid && memory_o.r_ready;
    wrote_line_q <= memory_o.w_valid && memory_i.w_ready;
    failed_q <= answer_valid && completion_ready_i && completion_o.error;
    rejected_q <= memory_i.b_valid && memory_i.b_response[1];
    if (read_line_q) lines_read_q <= lines_read_q + 1'b1;
    if (wrote_line_q) lines_written_q <= lines_written_q + 1'b1;
    if (failed_q) failed_reads_q <= failed_reads_q + 1'b1;
    lost_writes_q <= lost_writes_q + 32'(refused) + 32'(rejected_q);
    if (register_read_i) begin
      unique case (32'(register_i))
        MemoryBytes: register_o <= 64'({pages_i, 12'd0});
        MemoryLinesRead: register_o <= 64'(lines_read_q);
        MemoryLinesWritten: register_o <= 64'(lines_written_q);
        MemoryFailedReads: register_o <= 64'(failed_reads_q);
        MemoryLostWrites: register_o <= 64'(lost_writes_q);
        default: register_o <= '0;
      endcase
    end
    if (rst_i) begin
      {read_line_q, wrote_line_q, failed_q, rejected_q} <= '0;
      {lines_read_q, lines_written_q, failed_reads_q, lost_writes_q} <= '0;
      register_o <= '0;
    end
  end

  assign idle_o = writes_o.settled && reads_idle && reader_idle && !bar_turn && !refused &&
      !read_line_q && !failed_q && !rejected_q;

  logic unused;
  assign unused = ^{memory_i.b_response[0], last_byte};
endmodule
