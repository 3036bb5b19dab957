// Writes packets' payloads, or single words, to host memory. Commands are pieces inside one 4 KiB
// page, and a packet's pieces come together. Each command's token comes out, in order, once its
// last beat is on the bus: whatever is sent after that cannot pass the write.
module nic_dma_writer
  import nic_port_pkg::*;
  import nic_pkg::*;
#(
    parameter type T = logic [7:0]
) (
    input logic clk_i,
    input logic rst_i,

    input  logic   valid_i,
    output logic   ready_o,
    input  write_t write_i,
    input  T       token_i,

    input  logic  payload_valid_i,
    output logic  payload_ready_o,
    input  line_t payload_i,

    output logic         dma_valid_o,
    input  logic         dma_ready_i,
    output dma_request_t dma_o,

    output logic valid_o,
    input  logic ready_i,
    output T     token_o,

    output logic idle_o
);
  typedef struct packed {
    write_e      kind;
    logic [11:0] last_byte;  // in its page
    logic [63:0] address;
    logic [63:0] word;
    T            token;
  } job_t;

  // ---- The shifter runs ahead of the writes, so that small packets follow without a gap.
  logic shifts_ready, jobs_ready, shift_valid, shift_ready, job_valid, job_ready;
  shift_t new_shift, shift;
  job_t new_job, job;

  assign ready_o = shifts_ready && jobs_ready;
  assign new_shift = '{
          from: write_i.payload_lane,
          to: write_i.address[5:0],
          length: write_i.payload_bytes
      };
  assign new_job = '{
          kind: write_i.kind,
          last_byte: write_i.address[11:0] + 12'(write_i.length) - 1'b1,
          address: write_i.address,
          word: write_i.word,
          token: token_i
      };

  nic_fifo #(
      .T(shift_t),
      .Depth(2)
  ) u_shifts (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && jobs_ready && write_i.starts_payload),
      .ready_o(shifts_ready),
      .item_i (new_shift),
      .valid_o(shift_valid),
      .ready_i(shift_ready),
      .item_o (shift)
  );

  nic_fifo #(
      .T(job_t),
      .Depth(4)
  ) u_jobs (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && shifts_ready),
      .ready_o(jobs_ready),
      .item_i (new_job),
      .valid_o(job_valid),
      .ready_i(job_ready),
      .item_o (job)
  );

  logic line_valid, line_ready, unused_shifter_idle, unused_taking;
  read_line_t line;

  nic_shifter u_shifter (
      .clk_i,
      .rst_i,
      .shift_valid_i(shift_valid),
      .shift_ready_o(shift_ready),
      .shift_i(shift),
      .taking_o(unused_taking),
      .valid_i(payload_valid_i),
      .ready_o(payload_ready_o),
      .line_i({1'b0, payload_i}),
      .valid_o(line_valid),
      .ready_i(line_ready),
      .line_o(line),
      .idle_o(unused_shifter_idle)
  );

  // ---- A beat for each line, in bursts that end at multiples of 256 bytes
  job_t job_q;
  logic [5:0] line_q;
  logic active_q, takes_line, writes, ends_job, token_ready, can_step, step;

  assign takes_line = job_q.kind inside {WritePayload, WriteDiscard};
  assign writes = job_q.kind inside {WritePayload, WriteWord};
  assign ends_job = !takes_line || line_q == job_q.last_byte[11:6];
  assign can_step = active_q && token_ready && (!takes_line || line_valid);
  assign step = can_step && (!writes || dma_ready_i);
  assign line_ready = step && takes_line;
  assign job_ready = !active_q || (step && ends_job);

  logic [7:0] burst_last;
  assign burst_last = job_q.address[11:8] == job_q.last_byte[11:8] ? job_q.last_byte[7:0] : 8'hff;
  assign dma_valid_o = can_step && writes;
  assign dma_o = '{
          write: 1'b1,
          notify: 1'b0,
          last: ends_job || line_q[1:0] == 2'b11,
          tag: '0,
          length: 10'(burst_last) - 10'(job_q.address[7:0]) + 1'b1,
          address: job_q.address,
          data: job_q.kind == WriteWord ? {8{job_q.word}} : line.data
      };

  always_ff @(posedge clk_i) begin
    if (step) begin
      active_q <= !ends_job;
      line_q   <= line_q + 1'b1;
      if (line_q[1:0] == 2'b11) job_q.address[11:0] <= {line_q[5:2] + 1'b1, 8'h00};
    end
    if (job_valid && job_ready) begin
      active_q <= 1'b1;
      job_q <= job;
      line_q <= job.address[11:6];
    end
    if (rst_i) active_q <= 1'b0;
  end

  nic_fifo #(
      .T(T),
      .Depth(2)
  ) u_tokens (
      .clk_i,
      .rst_i,
      .valid_i(step && ends_job),
      .ready_o(token_ready),
      .item_i (job_q.token),
      .valid_o,
      .ready_i,
      .item_o (token_o)
  );

  // The shifter may hold the rest of a payload whose next piece has not come, but that is no write.
  assign idle_o = !job_valid && !active_q && !valid_o;

  logic unused;
  assign unused = line.error;
endmodule
